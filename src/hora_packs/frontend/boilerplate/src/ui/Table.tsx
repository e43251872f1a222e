import type { Key, ReactNode } from "react";
import styles from "./Table.module.css";

export interface Column<T> {
  header: string;
  cell: (row: T) => ReactNode;
  /** Numbers align right. So do actions, whose header only screen readers get. */
  kind?: "number" | "actions";
}

interface TableProps<T> {
  /** The table's accessible name. */
  label: string;
  columns: Column<T>[];
  rows: readonly T[];
  rowKey: (row: T) => Key;
}

/** Short text, such as a date, stays on one line however long its neighbours are. */
function Value({ children }: { children: ReactNode }) {
  const short = typeof children === "string" && children.length <= 24;
  return <div className={short ? styles.short : undefined}>{children}</div>;
}

/** On a narrow screen each row becomes a block, headed by its first column. */
export function Table<T>({ label, columns, rows, rowKey }: TableProps<T>) {
  return (
    <div className={styles.frame}>
      <table aria-label={label} className={styles.table}>
        <thead>
          <tr>
            {columns.map(({ header, kind }) => (
              <th key={header} scope="col" data-kind={kind}>
                <span className={kind === "actions" ? "visually-hidden" : undefined}>{header}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)}>
              {columns.map(({ header, kind, cell }) => (
                <td key={header} data-label={header} data-kind={kind}>
                  <Value>{cell(row)}</Value>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
