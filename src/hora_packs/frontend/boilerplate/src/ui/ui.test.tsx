import { useMutation, useQuery } from "@tanstack/react-query";
import { fireEvent, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { ApiError } from "@/api/errors";
import { renderInApp } from "@/test/support";
import { Button, Form, QueryView, TextField } from ".";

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
