-- The style sheet of the public pages.
local SHEET = [[
:root {
  color-scheme: light dark;
  --page: #f4f5fa; --card: #fff; --line: #e1e4ee; --text: #1a1d2b; --quiet: #5a6078;
  --accent: #4f3fd4; --marked: #ebe8ff;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #10121b; --card: #1a1d2b; --line: #2c3044; --text: #eceef7; --quiet: #a0a6bf;
    --accent: #b3a9ff; --marked: #302b5e;
  }
}
* { box-sizing: border-box; }
body {
  margin: 0; background: var(--page); color: var(--text); border-top: 4px solid var(--accent);
  font: 1rem/1.4 system-ui, sans-serif; overflow-wrap: anywhere; text-size-adjust: 100%;
}
main { max-width: 50rem; margin: auto; padding: 1.25rem clamp(.625rem, 3vw, 1.5rem) 3rem; }
a { color: var(--accent); text-underline-offset: .2em; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
h1, h2, p { margin: 0; }
h1 { margin: .25rem 0 1rem; font-size: clamp(1.75rem, 6vw, 2.5rem); letter-spacing: -.02em; }
h2 { margin-bottom: .5rem; font-size: 1.25rem; }
:is(thead th, .empty)::first-letter { text-transform: uppercase; }
header { display: flex; align-items: baseline; justify-content: space-between; gap: 1rem; }
header p { flex: none; color: var(--quiet); }
.home { display: inline-block; padding: .25rem 0; text-decoration: none; }
.home + .home { margin-left: 1rem; }
.home::before { content: "← " / ""; }
.boards {
  display: grid; gap: 1.75rem 1.25rem;
  grid-template-columns: repeat(auto-fit, minmax(min(100%, 21rem), 1fr));
}

nav a {
  padding: .6rem .85rem; border: 1px solid var(--line); border-radius: 2rem;
  background: var(--card); font-size: .875rem; font-weight: 600; text-decoration: none;
  white-space: nowrap;
}
nav a:hover { border-color: var(--accent); }
nav a[aria-current] { border-color: var(--accent); background: var(--accent); color: var(--card); }
.tabs, .choices, .steps div { display: flex; flex-wrap: wrap; gap: .3rem; }
.tabs { margin-bottom: 1rem; }
:is(.choices, [aria-label=Groups]) a { overflow: hidden; white-space: normal; }
.choices { gap: .5rem; }
.choices a { min-width: 3rem; text-align: center; }
.steps {
  display: grid; grid-template-columns: 1fr auto 1fr; align-items: center; gap: .5rem;
  margin: 1rem 0; text-align: center;
}
.steps div:last-child { justify-content: end; }
.steps small { display: block; color: var(--quiet); }
.note {
  display: flex; flex-wrap: wrap; justify-content: space-between; gap: .25rem 1rem;
  margin-bottom: .75rem; padding: .7rem 1rem; border-radius: .75rem; background: var(--marked);
  overflow: hidden;
}

.scores, .empty { border: 1px solid var(--line); border-radius: .75rem; background: var(--card); }
.scores { container-type: inline-size; overflow-x: auto; }
.empty { padding: 3rem 1rem; color: var(--quiet); text-align: center; }
table { width: 100%; border-collapse: collapse; font-size: 1rem; }
th, td { padding: .55rem .75rem; text-align: right; white-space: nowrap; }
td { font-variant-numeric: tabular-nums; }
thead th { color: var(--quiet); font-size: .8125rem; font-weight: 600; }
tbody tr { border-top: 1px solid var(--line); scroll-margin-top: 40vh; }
tr > :first-child { padding-right: 0; text-align: center; }
td:nth-child(3) { font-weight: 700; }
td:nth-child(n+4) { color: var(--quiet); }
/* Hidden overflow keeps a tower of accents out of the rows around it. */
.name, .string { overflow: hidden; text-align: left; }
.name { width: 100%; white-space: normal; }
tbody .name { font-weight: 500; }
.name a { display: block; margin: -.55rem 0; padding: .55rem 0; color: inherit; }
.name a:not(:hover) { text-decoration: none; }
.name a:focus-visible { outline-offset: -2px; }
td.string > * { display: block; width: max-content; max-width: 14rem; white-space: normal; }
tr[aria-current] { background: var(--marked); box-shadow: inset 4px 0 var(--accent); }
tr[aria-current] .name { font-weight: 700; }
.rank {
  display: inline-block; min-width: 1.75rem; border-radius: 1rem; color: var(--quiet);
  font-size: .875rem; font-weight: 600; line-height: 1.75rem;
}
.medal1, .medal2, .medal3 { color: #1a1d2b; }
.medal1 { background: #f7cb45; }
.medal2 { background: #cdd3df; }
.medal3 { background: #e8a972; }

/* A frame's font size says how wide its table is. Where that does not fit, the rows wrap. */
.needs20 { font-size: 1rem; } .needs25 { font-size: 1.25rem; } .needs30 { font-size: 1.5rem; }
.needs35 { font-size: 1.75rem; } .needs40 { font-size: 2rem; } .needs45 { font-size: 2.25rem; }
.needs50 { font-size: 2.5rem; } .needs55 { font-size: 2.75rem; }
@container (width < 20em) {
  table, thead, tbody { display: block; }
  tr { display: flex; flex-wrap: wrap; align-items: baseline; }
  tr { padding: .25rem .75rem .25rem 3.75rem; }
  tr > * { max-width: 100%; padding: .3rem 0; white-space: normal; }
  tr > :first-child { min-width: 3.25rem; margin-left: -3.5rem; }
  tr > .name { flex: 1 1 4.5rem; padding: .3rem .5rem .3rem .25rem; }
  tr > :nth-child(3) { margin-left: auto; }
  thead th:nth-child(n+4), td:nth-child(n+4):empty { display: none; }
  tbody tr::after { content: ""; order: 1; width: 100%; }
  td:nth-child(n+4) {
    order: 2; padding: 0 1rem .25rem 0; font-size: .875rem; text-align: left;
  }
  td:nth-child(n+4)::before { content: attr(data-label) ": "; unicode-bidi: isolate; }
  td.string > * { display: inline; }
}
@media (max-width: 36rem) {
  body, table { font-size: .9375rem; }
  nav a { padding: .65rem .55rem; font-size: .8125rem; }
  .tabs a { flex: auto; text-align: center; }
  thead th { font-size: .75rem; }
  .steps { grid-template-columns: auto auto; }
  .steps p { grid-area: 1 / 1 / 2 / 3; }
}
]]

-- Browsers apply no sheet but the one with this hash. The spec of the pages gives a new one.
return { SHEET = SHEET, SHA256 = "2d1LRFPZTQ7VHwhrHpJ4tnfKDLSZW3jno8UiEIIKM0U=" }
