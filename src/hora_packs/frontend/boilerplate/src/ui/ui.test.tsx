import { useMutation, useQuery } from "@tanstack/react-query";
import { act, fireEvent, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { ApiError } from "@/api/errors";
import { useToday } from "@/lib/today";
import { renderInApp } from "@/test/support";
import { Button, DateField, Form, QueryView, TextField } from ".";

function Names({ load }: { load: () => Promise<string[]> }) {
  const query = useQuery({ queryKey: ["names"], queryFn: load });
  return (
    <QueryView query={query} loading="Loading names" empty="No names">
      {(names) => names.join()}
    </QueryView>
  );
}

test("a query that fails can be tried again", async () => {
  renderInApp(<Names load={vi.fn().mockRejectedValueOnce(new Error("Down")).mockResolvedValue([])} />);
  expect(screen.getByRole("status").textContent).toContain("Loading names");
  fireEvent.click(await screen.findByRole("button"));
  expect(await screen.findByText("No names")).toBeTruthy();
});

test("a form shows the API's problem on its field, and moves the focus there", () => {
  const error = new ApiError(422, { code: "invalid", fields: { title: "Too long" } });
  renderInApp(
    <Form onSubmit={() => {}} error={error}>
      <TextField label="Title" name="title" />
    </Form>,
  );
  expect(document.activeElement).toBe(
    screen.getByRole("textbox", { name: "Title", description: "Too long" }),
  );
});

function Saving({ save }: { save: () => Promise<void> }) {
  const { mutate, error, isPending } = useMutation({ mutationFn: save });
  return (
    <Form onSubmit={() => mutate(undefined)} error={error}>
      <Button type="submit" busy={isPending}>
        Save
      </Button>
    </Form>
  );
}

test("a form ignores a second submit that comes before its button is busy, but not a later one", async () => {
  const save = vi.fn().mockRejectedValue(new Error("Down"));
  renderInApp(<Saving save={save} />);
  fireEvent.click(screen.getByRole("button"));
  fireEvent.click(screen.getByRole("button"));
  await screen.findByRole("alert");
  expect(save).toHaveBeenCalledOnce();
  fireEvent.click(screen.getByRole("button"));
  await vi.waitFor(() => expect(save).toHaveBeenCalledTimes(2));
});

test("a busy button does not submit its form again", () => {
  const onSubmit = vi.fn();
  renderInApp(
    <Form onSubmit={onSubmit}>
      <Button type="submit" busy>
        Save
      </Button>
    </Form>,
  );
  fireEvent.click(screen.getByRole("button"));
  expect(onSubmit).not.toHaveBeenCalled();
});

test("the second click of a double click does nothing, even once the first one's work is done", () => {
  const onClick = vi.fn();
  renderInApp(
    <Button busy={false} onClick={onClick}>
      Delete
    </Button>,
  );
  for (const detail of [1, 2, 1]) fireEvent.click(screen.getByRole("button"), { detail });
  expect(onClick).toHaveBeenCalledTimes(2);
});

function submitAmount(text: string) {
  const sent: number[] = [];
  renderInApp(
    <Form onSubmit={(value) => sent.push(value.number("amount"))}>
      <TextField label="Amount" name="amount" defaultValue={text} />
      <Button type="submit">Save</Button>
    </Form>,
  );
  fireEvent.click(screen.getByRole("button"));
  return sent;
}

test.each([
  [" 1,200 ", 1200],
  ["１２，０００", 12000],
  ["-1,234,567.5", -1234567.5],
  [".5", 0.5],
  ["0", 0],
])("the amount %s is read", (text, number) => {
  expect(submitAmount(text)).toEqual([number]);
});

test.each(["", "12,5", "0,125", "1,2000", "1 2", "12 yen", "1e3", "0x10", "1²", "9007199254740993"])(
  "the amount '%s' is not guessed at",
  (text) => {
    expect(submitAmount(text)).toEqual([]);
    expect(document.activeElement).toBe(screen.getByRole("textbox", { description: /Enter a number/ }));
  },
);

function Dated() {
  const today = useToday("Asia/Tokyo");
  return ["Paid", "Sent"].map((name) => (
    <DateField key={name} label={name} name={name} defaultValue={today} />
  ));
}

test("a default of today turns at midnight in its zone, unless it was edited", () => {
  vi.useFakeTimers({ now: new Date("2030-03-31T14:59:00Z") });
  renderInApp(<Dated />);
  const dates = () => ["Paid", "Sent"].map((name) => screen.getByLabelText<HTMLInputElement>(name).value);
  fireEvent.change(screen.getByLabelText("Sent"), { target: { value: "2030-03-02" } });
  expect(dates()).toEqual(["2030-03-31", "2030-03-02"]);
  act(() => vi.advanceTimersByTime(61_000));
  expect(dates()).toEqual(["2030-04-01", "2030-03-02"]);
});
