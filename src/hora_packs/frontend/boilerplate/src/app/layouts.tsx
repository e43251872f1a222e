import { type ReactNode, useEffect, useRef } from "react";
import { Link, NavLink, Outlet, useLocation } from "react-router";
import { appName } from "@/lib/app";
import type { NavItem } from "./feature";
import styles from "./layouts.module.css";

const always = () => true;

function Brand() {
  return (
    <Link to="/" className={styles.brand}>
      <span className={styles.mark} aria-hidden="true">
        {[...appName][0]}
      </span>
      {appName}
    </Link>
  );
}

function NavEntry({ item: { to, label, icon: Icon, useVisible = always } }: { item: NavItem }) {
  if (!useVisible()) return null;
  return (
    <NavLink to={to}>
      {Icon && <Icon size={18} aria-hidden="true" />}
      {label}
    </NavLink>
  );
}

export function Shell({ nav, account }: { nav: NavItem[]; account: ReactNode }) {
  const main = useRef<HTMLElement>(null);
  const { pathname } = useLocation();
  const shown = useRef(pathname);

  // No document loads on a change of page, so moving the focus is what tells a screen reader.
  useEffect(() => {
    if (shown.current !== pathname) main.current?.focus({ preventScroll: true });
    shown.current = pathname;
  }, [pathname]);

  return (
    <div className={styles.shell}>
      <header className={styles.bar}>
        <a href="#main" className={styles.skip}>
          Skip to content
        </a>
        <Brand />
        <nav aria-label="Main" className={styles.nav}>
          {nav.map((item) => (
            <NavEntry key={item.to} item={item} />
          ))}
        </nav>
        <div className={styles.account}>{account}</div>
      </header>
      <main id="main" ref={main} tabIndex={-1} className={styles.main}>
        <Outlet />
      </main>
    </div>
  );
}

export function BareLayout({ children = <Outlet /> }: { children?: ReactNode }) {
  return (
    <div className={styles.bare}>
      <header>
        <Brand />
      </header>
      <main className={styles.panel}>{children}</main>
    </div>
  );
}
