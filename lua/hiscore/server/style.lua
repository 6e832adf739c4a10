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
:is(h1, h2, thead th, .empty)::first-letter { text-transform: uppercase; }
header { display: flex; align-items: baseline; justify-content: space-between; gap: 1rem; }
header p { flex: none; color: var(--quiet); }
.home { display: inline-block; padding: .25rem 0; text-decoration: none; }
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
.tabs, .steps div { display: flex; flex-wrap: wrap; gap: .3rem; }
.tabs { margin-bottom: 1rem; }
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
.scores { overflow-x: auto; }
.empty { padding: 3rem 1rem; color: var(--quiet); text-align: center; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .55rem clamp(.375rem, 1.75vw, 1rem); text-align: right; white-space: nowrap; }
thead th { color: var(--quiet); font-size: .8125rem; font-weight: 600; }
tbody tr { border-top: 1px solid var(--line); scroll-margin-top: 40vh; }
tr > :first-child { padding-right: 0; text-align: center; }
td:nth-child(3) { font-weight: 700; }
td:nth-child(n+4) { color: var(--quiet); }
/* Hidden overflow keeps a tower of accents out of the rows around it. */
.name, .string { overflow: hidden; text-align: left; }
.name { width: 100%; min-width: min(31vw, 12rem); white-space: normal; }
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

@media (max-width: 36rem) {
  body { font-size: .9375rem; }
  nav a { padding: .65rem .55rem; font-size: .8125rem; }
  .tabs a { flex: auto; text-align: center; }
  thead th { font-size: .75rem; }
  .name { padding-left: .625rem; }
  [aria-label=Pages] { grid-template-columns: auto auto; }
  [aria-label=Pages] p { grid-area: 1 / 1 / 2 / 3; }
}
]]

-- Browsers apply no sheet but the one with this hash. The spec of the pages gives a new one.
return { SHEET = SHEET, SHA256 = "tpAcy08ANapuzreG9WD7pNzm2uELRKBSeBUXKZeHOCQ=" }
