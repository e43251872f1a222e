import { Compass, Sparkles } from "lucide-react";
import { appName } from "@/lib/app";
import { Button, ButtonLink, EmptyState, PageHeader } from "@/ui";
import { BareLayout } from "./layouts";

export function WelcomePage() {
  return (
    <>
      <PageHeader title="Welcome" description={`This is ${appName}.`} />
      <EmptyState
        icon={Sparkles}
        title="You are all set"
        description="Pages will appear here as they become available."
      />
    </>
  );
}

export function NotFoundPage() {
  return (
    <>
      <PageHeader title="Page not found" />
      <EmptyState
        icon={Compass}
        title="There is nothing at this address"
        description="The link may be out of date, or the page may have moved."
        action={
          <ButtonLink to="/" variant="primary">
            Go to the start page
          </ButtonLink>
        }
      />
    </>
  );
}

export function CrashPage() {
  return (
    <BareLayout>
      <PageHeader title="This page stopped working" description="Reloading usually helps." />
      <Button variant="primary" onClick={() => window.location.reload()}>
        Reload
      </Button>
    </BareLayout>
  );
}
