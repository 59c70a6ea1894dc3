/** Handle an event on any element that matches, including those swapped in later. */
export function on(type, selector, handle, options) {
  const listener = (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  };
  document.addEventListener(type, listener, options);
}

export const wantsNewTab = (event) => event.metaKey || event.ctrlKey || event.shiftKey;
