import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { Link, type LinkProps } from "react-router";
import styles from "./Button.module.css";

interface Look {
  variant?: "primary" | "secondary" | "ghost" | "danger";
  size?: "md" | "sm";
  icon?: LucideIcon;
}

type ButtonProps = Look & Omit<ComponentProps<"button">, "className"> & { busy?: boolean };

/**
 * A busy button ignores clicks but, unlike a disabled one, keeps the focus. One that can be busy also ignores
 * the second click of a double click, which may come before it is busy or after the work is done.
 */
export function Button({
  variant = "secondary",
  size,
  icon: Icon,
  busy,
  children,
  onClick,
  ...rest
}: ButtonProps) {
  return (
    <button
      type="button"
      className={styles.button}
      data-variant={variant}
      data-size={size}
      aria-disabled={busy || undefined}
      onClick={(event) =>
        busy || (busy === false && event.detail > 1) ? event.preventDefault() : onClick?.(event)
      }
      {...rest}
    >
      {busy ? (
        <LoaderCircle size={16} className={styles.spinner} aria-hidden="true" />
      ) : (
        Icon && <Icon size={16} aria-hidden="true" />
      )}
      {children}
    </button>
  );
}

export function ButtonLink({
  variant = "secondary",
  size,
  icon: Icon,
  children,
  ...rest
}: Look & Omit<LinkProps, "className">) {
  return (
    <Link className={styles.button} data-variant={variant} data-size={size} {...rest}>
      {Icon && <Icon size={16} aria-hidden="true" />}
      {children}
    </Link>
  );
}
