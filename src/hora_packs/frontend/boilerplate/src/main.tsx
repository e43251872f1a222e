import "@fontsource-variable/inter/wght.css";
import "./styles/tokens.css";
import "./styles/base.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { createBrowserRouter, RouterProvider } from "react-router";
import { createQueryClient } from "@/api/query";
import { onUnauthenticated } from "@/api/transport";
import { onSessionElsewhere } from "@/api/windows";
import type { Feature } from "@/app/feature";
import { createRoutes } from "@/app/routes";
import { ToastProvider } from "@/ui";

const features = Object.values(
  import.meta.glob<Feature>("./features/*/feature.tsx", { eager: true, import: "default" }),
);
const queryClient = createQueryClient();
const router = createBrowserRouter(createRoutes(features));

onUnauthenticated(() => {
  for (const feature of features) feature.onUnauthenticated?.(queryClient);
});

const root = createRoot(document.getElementById("root") as HTMLElement);

// Only loading anew drops all that was the last person's: queries, half-filled forms and the token.
onSessionElsewhere(() => {
  root.unmount();
  window.location.reload();
});

root.render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <ToastProvider>
        {/* The router catches errors in rendering. Reporting them again lets tests and monitors see them. */}
        <RouterProvider router={router} onError={(error) => reportError(error)} />
      </ToastProvider>
    </QueryClientProvider>
  </StrictMode>,
);
