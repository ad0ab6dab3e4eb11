// The token rides in the fragment, which no server or proxy logs. It is then taken out of the history.
const field = document.querySelector<HTMLInputElement>('input[name="token"]');
if (field && location.hash.length > 1) {
  field.value = decodeURIComponent(location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
}
