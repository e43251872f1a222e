import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, Inbox, type LucideIcon, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { messageFor } from "@/api/errors";
import { Button } from "./Button";
import styles from "./States.module.css";

export function Skeleton({ width = "100%" }: { width?: string }) {
  return <span className={styles.skeleton} style={{ width }} aria-hidden="true" />;
}

export function Loading({ label }: { label: string }) {
  return (
    <div role="status" className={styles.loading}>
      <p>{label}…</p>
      <Skeleton width="45%" />
      <Skeleton />
      <Skeleton width="75%" />
    </div>
  );
}

interface EmptyStateProps {
  title: string;
  description?: string;
  icon?: LucideIcon;
  action?: ReactNode;
}

export function EmptyState({ title, description, icon: Icon = Inbox, action }: EmptyStateProps) {
  return (
    <div className={styles.state}>
      <span className={styles.icon}>
        <Icon size={22} aria-hidden="true" />
      </span>
      <h2>{title}</h2>
      {description && <p>{description}</p>}
      {action && <div className={styles.action}>{action}</div>}
    </div>
  );
}

export function ErrorState({
  error,
  feature,
  onRetry,
}: {
  error: unknown;
  feature?: string;
  onRetry?: () => void;
}) {
  return (
    <div role="alert" className={styles.failure}>
      <EmptyState
        icon={CircleAlert}
        title="This could not be loaded"
        description={messageFor(error, feature)}
        action={
          onRetry && (
            <Button icon={RotateCw} onClick={onRetry}>
              Try again
            </Button>
          )
        }
      />
    </div>
  );
}

interface QueryViewProps<T> {
  query: UseQueryResult<T>;
  /** What shows while waiting, such as "Loading loans". */
  loading: string;
  empty?: ReactNode;
  /** By default, data is empty when it is an array with no items. */
  isEmpty?: (data: T) => boolean;
  /** The feature whose wording of a shared error code to prefer. */
  feature?: string;
  children: (data: T) => ReactNode;
}

const hasNoItems = (data: unknown) => Array.isArray(data) && data.length === 0;

/** Shows a query as loading, error, empty or filled. */
export function QueryView<T>({
  query,
  loading,
  empty,
  isEmpty = hasNoItems,
  feature,
  children,
}: QueryViewProps<T>) {
  if (query.isPending) return <Loading label={loading} />;
  if (query.isError)
    return <ErrorState error={query.error} feature={feature} onRetry={() => query.refetch()} />;
  return empty && isEmpty(query.data) ? empty : children(query.data);
}
