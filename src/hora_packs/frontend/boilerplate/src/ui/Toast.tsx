import { CircleCheck } from "lucide-react";
import { createContext, type ReactNode, use, useCallback, useEffect, useState } from "react";
import styles from "./Toast.module.css";

const ToastContext = createContext<(text: string) => void>(() => {});

/** Returns a function that confirms a success for a few seconds, across a change of page. */
export const useToast = () => use(ToastContext);

export function ToastProvider({ children }: { children: ReactNode }) {
  const [toast, setToast] = useState<{ text: string }>();
  const show = useCallback((text: string) => setToast({ text }), []);

  useEffect(() => {
    if (!toast) return;
    const timer = setTimeout(() => setToast(undefined), 6_000);
    return () => clearTimeout(timer);
  }, [toast]);

  return (
    <ToastContext value={show}>
      {children}
      <div aria-live="polite" className={styles.region}>
        {toast && (
          <p role="status" className={styles.toast}>
            <CircleCheck size={18} aria-hidden="true" />
            {toast.text}
          </p>
        )}
      </div>
    </ToastContext>
  );
}
