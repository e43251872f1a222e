import { MutationCache, QueryClient } from "@tanstack/react-query";

export function createQueryClient(): QueryClient {
  const client: QueryClient = new QueryClient({
    defaultOptions: {
      // Retrying, or pausing while offline, would hide a failure behind the loading state.
      queries: { retry: false, networkMode: "always", refetchOnWindowFocus: false },
      mutations: { networkMode: "always" },
    },
    // Every write refreshes what is on screen, so no feature needs to know another's query keys.
    mutationCache: new MutationCache({ onSuccess: () => void client.invalidateQueries() }),
  });
  return client;
}
