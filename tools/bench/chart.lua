-- Draws the time of each call as an SVG bar chart, on a logarithmic axis.
local rounds = require "bench.rounds"

local WIDTH, LEFT, RIGHT, TOP, BAR, GAP = 760, 230, 70, 44, 15, 14
local DECADES = { "10 ns", "100 ns", "1 µs", "10 µs", "100 µs", "1 ms", "10 ms" }

---@param seconds number
---@return number
local function x_of(seconds)
  local decades = math.max(0.02, math.log(seconds / 1e-8) / math.log(10))
  return LEFT + math.min(decades / (#DECADES - 1), 1) * (WIDTH - LEFT - RIGHT)
end

---@param path string
---@param title string
---@param contenders bench.Contender[]
---@param measures bench.Measure[]
return function(path, title, contenders, measures)
  local bottom = TOP + #measures * (#contenders * BAR + GAP)
  local file = assert(io.open(path, "wb"))
  local function put(form, ...)
    file:write(form:format(...), "\n")
  end
  local function text(x, y, style, words)
    put('<text x="%.0f" y="%.0f" %s>%s</text>', x, y, style, words)
  end

  put(
    '<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" %s>',
    WIDTH,
    bottom + 26,
    'font-family="sans-serif" font-size="12" fill="#222"'
  )
  put('<rect width="100%%" height="100%%" fill="#fff"/>')
  text(12, 24, 'font-size="14" font-weight="bold"', title)
  for i, label in ipairs(DECADES) do
    local x = LEFT + (i - 1) / (#DECADES - 1) * (WIDTH - LEFT - RIGHT)
    put('<path d="M%.0f %dV%d" stroke="#e2e2e2"/>', x, TOP - 6, bottom)
    text(x, bottom + 15, 'text-anchor="middle" fill="#666"', label)
  end
  local y = TOP
  for _, measure in ipairs(measures) do
    text(12, y + 11, 'font-weight="bold"', measure.title)
    for i, contender in ipairs(contenders) do
      local seconds = rounds.median(measure.times[contender])
      local bar = '<rect x="%d" y="%d" width="%.1f" height="%d" fill="%s"/>'
      text(LEFT - 6, y + 11, 'text-anchor="end"', contender.name)
      put(bar, LEFT, y + 1, x_of(seconds) - LEFT, BAR - 3, i == 1 and "#d9480f" or "#9aa5b1")
      text(x_of(seconds) + 5, y + 11, 'fill="#444"', rounds.show(seconds))
      y = y + BAR
    end
    y = y + GAP
  end
  put("</svg>")
  assert(file:close())
end
