import {
  type ComponentProps,
  createContext,
  type ReactNode,
  use,
  useEffect,
  useId,
  useImperativeHandle,
  useRef,
  useState,
} from "react";
import { ApiError, messageFor } from "@/api/errors";
import { parseNumber } from "@/lib/format";
import { Alert } from "./Feedback";
import styles from "./Form.module.css";

const Problems = createContext<Record<string, string>>({});

interface Values {
  /** A field's text. It is "" for an empty field or an unticked box. */
  (name: string): string;
  /** A field's number. If it holds none, that shows as its problem, and `onSubmit` goes no further. */
  number: (name: string) => number;
}

function valuesOf(data: FormData): Values {
  const text = (name: string) => String(data.get(name) ?? "");
  function number(name: string) {
    const parsed = parseNumber(text(name));
    if (Number.isNaN(parsed))
      throw new ApiError(0, { code: "invalid", fields: { [name]: "Enter a number." } });
    return parsed;
  }
  return Object.assign(text, { number });
}

interface FormProps {
  onSubmit: (value: Values, form: HTMLFormElement) => void;
  /** A mutation's error. Its message shows above the fields, and each problem under its field. */
  error?: unknown;
  /** The feature whose wording of a shared error code to prefer. */
  feature?: string;
  children: ReactNode;
}

export function Form({ onSubmit, error: refusal, feature, children }: FormProps) {
  const ref = useRef<HTMLFormElement>(null);
  const justSent = useRef<string>(undefined);
  const [misread, setMisread] = useState<ApiError>();
  const error = misread ?? refusal;

  useEffect(() => {
    if (error) ref.current?.querySelector<HTMLElement>("[aria-invalid]")?.focus();
  }, [error]);

  return (
    <form
      ref={ref}
      noValidate
      className={styles.form}
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        const values = JSON.stringify([...data]);
        if (values === justSent.current) return;
        try {
          onSubmit(valuesOf(data), event.currentTarget);
          setMisread(undefined);
        } catch (problem) {
          if (!(problem instanceof ApiError)) throw problem;
          setMisread(problem);
        }
        // A mutation makes its button busy on a timer. This timer is set after that one, and covers the gap.
        justSent.current = values;
        setTimeout(() => {
          justSent.current = undefined;
        });
      }}
    >
      {error ? <Alert tone="danger">{messageFor(error, feature)}</Alert> : null}
      <Problems value={error instanceof ApiError ? error.fields : {}}>{children}</Problems>
    </form>
  );
}

interface FieldProps {
  label: string;
  /** The property's name in the request, which is how the API's problems find the field. */
  name: string;
  hint?: string;
  error?: string;
}

type Props<Tag extends "input" | "select" | "textarea"> = FieldProps &
  Omit<ComponentProps<Tag>, "id" | "className">;
type Wiring = { id: string; name: string; "aria-invalid"?: true; "aria-describedby"?: string };

function Field({
  label,
  name,
  hint,
  error,
  inline,
  children,
}: FieldProps & { inline?: boolean; children: (wiring: Wiring) => ReactNode }) {
  const id = useId();
  const problems = use(Problems);
  const problem = error ?? problems[name];
  const described = [hint && `${id}-hint`, problem && `${id}-problem`].filter(Boolean).join(" ");
  return (
    <div className={inline ? styles.check : styles.field}>
      <label htmlFor={id}>{label}</label>
      {children({
        id,
        name,
        "aria-invalid": problem ? true : undefined,
        "aria-describedby": described || undefined,
      })}
      {hint && (
        <p id={`${id}-hint`} className={styles.hint}>
          {hint}
        </p>
      )}
      {problem && (
        <p id={`${id}-problem`} className={styles.problem}>
          {problem}
        </p>
      )}
    </div>
  );
}

export function TextField({ label, name, hint, error, ...rest }: Props<"input">) {
  return <Field {...{ label, name, hint, error }}>{(wiring) => <input {...wiring} {...rest} />}</Field>;
}

/** Until it is edited, it follows a `defaultValue` that changes, such as `useToday()`. */
export function DateField(props: Omit<Props<"input">, "type">) {
  const input = useRef<HTMLInputElement>(null);
  const offered = useRef(props.defaultValue);
  useImperativeHandle(props.ref, () => input.current as HTMLInputElement);
  useEffect(() => {
    if (input.current && input.current.value === offered.current) {
      input.current.value = String(props.defaultValue ?? "");
    }
    offered.current = props.defaultValue;
  }, [props.defaultValue]);
  return <TextField type="date" {...props} ref={input} />;
}

export function TextAreaField({ label, name, hint, error, ...rest }: Props<"textarea">) {
  return (
    <Field {...{ label, name, hint, error }}>{(wiring) => <textarea rows={4} {...wiring} {...rest} />}</Field>
  );
}

/** Its children are `<option>` elements. */
export function SelectField({ label, name, hint, error, ...rest }: Props<"select">) {
  return <Field {...{ label, name, hint, error }}>{(wiring) => <select {...wiring} {...rest} />}</Field>;
}

export function CheckboxField({ label, name, hint, error, ...rest }: Omit<Props<"input">, "type">) {
  return (
    <Field inline {...{ label, name, hint, error }}>
      {(wiring) => <input type="checkbox" {...wiring} {...rest} />}
    </Field>
  );
}
