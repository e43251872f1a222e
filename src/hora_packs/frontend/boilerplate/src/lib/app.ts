/** The product's name, as index.html gives it. */
export const appName = document.title;
