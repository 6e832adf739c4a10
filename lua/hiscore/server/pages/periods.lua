-- How a board's page leads to its periods, and tells of one that it cannot show.
local html = require "hiscore.server.pages.html"
local words = require "hiscore.server.pages.words"

local periods = {}

local PERIOD_NAMES = { day = "Today", week = "This week", month = "This month" }

---Leads to the stored periods on either side of this one.
---@param board hiscore.game.Board
---@param part hiscore.game.Part of a period
---@param query hiscore.server.Query
---@param now integer
---@return string
local function period_steps(board, part, query, now)
  local period, earlier, following = assert(part.period), board:neighbours(part)
  local is_over = period.ends <= now
  local later = following and following.ends <= now and following.key
    or is_over and part.schedule.name
  local ending = (is_over and "Ended %s UTC" or "Ends %s UTC"):format(words.moment(period.ends))
  return html.stepper(
    "Other periods",
    earlier and html.link(html.address(query, { period = earlier.key }), "Earlier") or "",
    ("<b>%s</b> <small>%s</small>"):format(words.period(board.rules, part), ending),
    later and html.link(html.address(query, { period = later }), "Later") or ""
  )
end

---@param board hiscore.game.Board
---@param part hiscore.game.Part
---@param query hiscore.server.Query
---@param now integer
---@return string
function periods.choice(board, part, query, now)
  local current, steps, period = 'aria-current="true"', "", part.period
  local tabs = {
    html.link(html.address(query, { period = false }), "All time", not period and current or nil),
  }
  for i, schedule in ipairs(board.rules.schedules) do
    local text, mark = PERIOD_NAMES[schedule.name] or "This round", nil
    if period and part.schedule == schedule then
      steps = period_steps(board, part, query, now)
      mark = period.starts <= now and now < period.ends and current or nil
    end
    tabs[i + 1] = html.link(html.address(query, { period = schedule.name }), text, mark)
  end
  local nav = '<nav class="tabs" aria-label="Periods">%s</nav>%s'
  return #tabs > 1 and nav:format(table.concat(tabs), steps) or ""
end

---@param board hiscore.game.Board
---@param part hiscore.game.Part of a period that is not stored, and is not the present one
---@param now integer
---@return string
function periods.why_missing(board, part, now)
  local schedule, name = assert(part.schedule), words.period(board.rules, part)
  if now < part.period.starts then
    return ("The period of %s has not begun yet."):format(name)
  end
  local room, present = board.rules.history, schedule.calendar:number_at(now)
  for _, number in ipairs(room < math.huge and board:numbers(schedule) or {}) do
    room = room - (number > part.number and number < present and 1 or 0)
  end
  local reason = room > 0 and "There were no scores for %s." or "Scores for %s are no longer kept."
  return reason:format(name)
end

return periods
