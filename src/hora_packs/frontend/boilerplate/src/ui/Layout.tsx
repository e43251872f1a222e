import type { ReactNode } from "react";
import { appName } from "@/lib/app";
import styles from "./Layout.module.css";

type Children = { children: ReactNode };

/** The page's only `h1`. It also names the browser's tab. */
export function PageHeader({
  title,
  description,
  actions,
}: {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
}) {
  return (
    <div className={styles.header}>
      <title>{`${title} · ${appName}`}</title>
      <div>
        <h1>{title}</h1>
        {description && <p>{description}</p>}
      </div>
      {actions && <Row>{actions}</Row>}
    </div>
  );
}

export function Card({ title, actions, children }: Children & { title?: string; actions?: ReactNode }) {
  return (
    <section className={styles.card}>
      {(title || actions) && (
        <div className={styles.header}>
          {title && <h2>{title}</h2>}
          {actions && <Row>{actions}</Row>}
        </div>
      )}
      {children}
    </section>
  );
}

export function Stack({ children }: Children) {
  return <div className={styles.stack}>{children}</div>;
}

/** Side by side, wrapping when there is no room. */
export function Row({ justify, children }: Children & { justify?: "start" | "end" | "between" }) {
  return (
    <div className={styles.row} data-justify={justify}>
      {children}
    </div>
  );
}

/** As many equal columns as fit. */
export function Grid({ children }: Children) {
  return <div className={styles.grid}>{children}</div>;
}

export function Muted({ children }: Children) {
  return <span className={styles.muted}>{children}</span>;
}

/** The facts about one thing, by label. */
export function Details({ items }: { items: Record<string, ReactNode> }) {
  return (
    <dl className={styles.details}>
      {Object.entries(items).map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value ?? "—"}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Who is signed in, for the shell's account slot. `children` is an action, such as signing out. */
export function AccountMenu({ name, detail, children }: Children & { name: string; detail?: string }) {
  return (
    <div className={styles.account}>
      <span className={styles.avatar} aria-hidden="true">
        {[...name][0]}
      </span>
      <p>
        <strong>{name}</strong>
        {detail && <Muted>{detail}</Muted>}
      </p>
      {children}
    </div>
  );
}
