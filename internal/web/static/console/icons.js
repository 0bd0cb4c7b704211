import { html } from "./view.js";

const outlines = {
  overview: "M3 12h4l3-8 4 16 3-8h4",
  packet: "M7 3h10a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2zM5 8l5 3m9-3-5 3m0 .5a2 2 0 1 1-4 0 2 2 0 0 1 4 0",
  rain: "M7 14a4 4 0 0 1-.5-8 6 6 0 0 1 11 1 3.5 3.5 0 0 1 0 7zM8 17l-1 3m5.5-3-1 4m5.5-4-1 3",
  campaign: "M5 21V4m0 1h13l-3 4 3 4H5",
  user: "M16 8a4 4 0 1 1-8 0 4 4 0 0 1 8 0M4 21a8 6 0 0 1 16 0",
  statement: "M6 3h8l5 5v13H6zM14 3v5h5M9 13h7m-7 4h7",
  audit: "M12 3l8 3v6c0 5-4 8-8 9-4-1-8-4-8-9V6zM9 12l2 2 4-4",
  settings: "M4 7h9m4 0h3M4 17h3m4 0h9M17 7a2 2 0 1 1-4 0 2 2 0 0 1 4 0M11 17a2 2 0 1 1-4 0 2 2 0 0 1 4 0",
  list: "M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1",
  log: "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0M12 7v5l3 2",
  alert: "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0M12 7.5V13m0 3.400v.1",
  check: "M5 12.5l5 5 9-11",
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6 6 18",
  menu: "M4 7h16M4 12h16M4 17h16",
  back: "M14 6l-6 6 6 6",
  download: "M12 4v11m-5-4 5 5 5-5M5 20h14",
  search: "M17 10.5a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0M15.5 15.5 20 20",
};

/** @typedef {keyof typeof outlines} IconName */

/** @param {{ name: IconName }} props */
export const Icon = ({ name }) => html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${outlines[name]} /></svg>`;
