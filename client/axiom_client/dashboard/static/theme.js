// The light and dark themes.

const root = document.documentElement;

/** Apply the theme that was last chosen in this browser, if any was. */
export function restoreTheme() {
  root.dataset.theme = localStorage.getItem("theme") ?? "";
}

function isDark() {
  if (root.dataset.theme) {
    return root.dataset.theme === "dark";
  }
  return matchMedia("(prefers-color-scheme: dark)").matches;
}

/** Switch between light and dark, and remember the choice. */
export function toggleTheme() {
  const theme = isDark() ? "light" : "dark";
  root.dataset.theme = theme;
  localStorage.setItem("theme", theme);
}
