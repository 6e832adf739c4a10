-- Everything that is drawn. It needs no image or font files.
local Round = require "round"
local input = require "input"
local utf8 = require "utf8"

local graphics = love.graphics
local view = {}

local WIDTH, HEIGHT = Round.WIDTH, Round.HEIGHT
local WHITE, DIM = { 0.93, 0.94, 1 }, { 0.64, 0.65, 0.84 }
local GOLD, CYAN, RED = { 1, 0.82, 0.3 }, { 0.4, 0.9, 1 }, { 1, 0.42, 0.48 }
local NIGHT = { 0.04, 0.04, 0.13 }

local HINTS = {
  keyboard = {
    table = "Enter: play      Arrows or mouse: move      Esc: quit",
    online = "Enter: play      Arrows or mouse: move      Tab: daily challenge      Esc: quit",
    daily = "Enter: play      Tab: recovery codes      Esc: back",
    no_daily = "Tab: recovery codes      Esc: back",
    menu = "Up and down: choose      Enter: go on      Esc: back",
    code_letters = "Type the code",
    code = "Enter: sign in      Esc: back",
    back = "Esc: back",
    watch = "W: watch the leader's run",
    round = "Arrows or mouse: move      Esc: end the game",
    letters = "Type your name",
    save = "Enter: save      Esc: skip",
    retry = "Enter: try again      Esc: skip",
  },
  gamepad = {
    table = "A: play      Stick or D-pad: move      B: quit",
    online = "A: play      Stick or D-pad: move      Y: daily challenge      B: quit",
    daily = "A: play      Y: recovery codes      B: back",
    no_daily = "Y: recovery codes      B: back",
    menu = "Up and down: choose      A: go on      B: back",
    code_letters = "Enter the code: up and down choose a letter, left and right move",
    code = "A: sign in      X: erase      B: back",
    back = "B: back",
    watch = "RB: watch the leader's run",
    round = "Stick or D-pad: move      B: end the game",
    letters = "Enter your name: up and down choose a letter, left and right move",
    save = "A: save      X: erase      B: skip",
    retry = "A: try again      X: erase      B: skip",
  },
}

local fonts, sky, star
local specks = {}
local clock = 0

---@param color number[]
---@param alpha? number
local function use(color, alpha)
  graphics.setColor(color[1], color[2], color[3], alpha or 1)
end

---@param font table
---@param color number[]
---@param text string
---@param y number
local function centered(font, color, text, y)
  use(color)
  graphics.printf(text, font, 0, y, WIDTH, "center")
end

---@param name string
---@param y number
local function hint(name, y)
  centered(fonts.small, DIM, HINTS[input.device][name], y)
end

---A path or a reply can hold any bytes, but LÖVE draws only UTF-8.
---@param text string
---@return string
local function drawable(text)
  return utf8.len(text) and text or (text:gsub("[\128-\255]", "?"))
end

---@param name string
---@param width number
---@return string
local function fit(name, width)
  local shown = name
  while name ~= "" and fonts.body:getWidth(shown) > width do
    name = name:sub(1, utf8.offset(name, -1) - 1)
    shown = name .. "…"
  end
  return shown
end

---@param x number
---@param y number
---@param radius number
---@param angle number
local function glowing_star(x, y, radius, angle)
  use(GOLD, 0.04)
  for ring = 1, 5 do
    graphics.circle("fill", x, y, radius * (0.7 + ring / 5))
  end
  use(GOLD)
  graphics.draw(star, x, y, angle, radius)
end

---@param x number
---@param y number
---@param width number
---@param height number
local function panel(x, y, width, height)
  use(NIGHT, 0.75)
  graphics.rectangle("fill", x, y, width, height, 12)
  use(DIM, 0.4)
  graphics.rectangle("line", x, y, width, height, 12)
end

function view.load()
  fonts = { small = graphics.newFont(15), body = graphics.newFont(21), big = graphics.newFont(48) }
  sky = graphics.newMesh({
    { 0, 0, 0, 0, 0.03, 0.03, 0.12 },
    { WIDTH, 0, 0, 0, 0.03, 0.05, 0.17 },
    { WIDTH, HEIGHT, 0, 0, 0.33, 0.12, 0.36 },
    { 0, HEIGHT, 0, 0, 0.17, 0.1, 0.38 },
  })
  local outline = { { 0, 0 } }
  for corner = 0, 10 do
    local angle, radius = corner * math.pi / 5, corner % 2 == 0 and 1 or 0.45
    table.insert(outline, { radius * math.sin(angle), -radius * math.cos(angle) })
  end
  star = graphics.newMesh(outline)
  local random = love.math.random
  for index = 1, 120 do
    specks[index] = { x = random(WIDTH), y = random(HEIGHT), depth = 0.2 + 0.8 * random() }
  end
end

---@param dt number
function view.update(dt)
  clock = clock + dt
end

function view.sky()
  graphics.setColor(1, 1, 1)
  graphics.draw(sky)
  for _, speck in ipairs(specks) do
    local y = (speck.y + 18 * clock * speck.depth) % HEIGHT
    use(WHITE, 0.7 * speck.depth)
    graphics.circle("fill", speck.x, y, 1.6 * speck.depth)
  end
end

---Draws a moment between the last two steps, so that motion is smooth at any frame rate.
---@param round starfall.Round
local function field(round)
  local behind = math.max(0, 1 - round.lag)
  for _, falling in ipairs(round.stars) do
    local y = falling.y - behind * round.speed
    glowing_star(falling.x, y, 16, y / 70)
  end
  for _, burst in ipairs(round.bursts) do
    local progress = (round.steps - burst.step + 1 - behind) / Round.BURST_STEPS
    use(burst.points and GOLD or RED, 1 - progress)
    for spark = 1, 12 do
      local angle, reach = spark * math.pi / 6, 12 + 60 * progress
      local x, y = burst.x + reach * math.cos(angle), Round.TRAY_Y + reach * math.sin(angle)
      graphics.circle("fill", x, y, 3)
    end
    local label = burst.points and "+" .. burst.points or "Dropped"
    local y = Round.TRAY_Y - 50 - 60 * progress
    graphics.printf(label, fonts.body, burst.x - 60, y, 120, "center")
  end

  local left = round.x - behind * (round.x - round.previous_x) - Round.TRAY_WIDTH / 2
  use(CYAN, 0.18)
  graphics.rectangle("fill", left - 5, Round.TRAY_Y - 5, Round.TRAY_WIDTH + 10, 24, 12)
  use(CYAN)
  graphics.rectangle("fill", left, Round.TRAY_Y, Round.TRAY_WIDTH, 14, 7)
  for life = 1, 3 do
    use(CYAN, life <= round.lives and 1 or 0.2)
    graphics.circle("fill", WIDTH - 26 * life, 30, 8)
  end
  use(WHITE)
  graphics.printf("Score " .. round.score, fonts.body, 20, 18, 300, "left")
end

---@param round starfall.Round
---@param best number
function view.round(round, best)
  field(round)
  centered(fonts.small, DIM, "Best " .. math.max(best, round.score), 22)
  hint("round", 572)
end

---@param leader starfall.WorldRow
---@param round? starfall.Round Nil until the replay has come.
function view.watch(leader, round)
  if round then
    field(round)
  else
    centered(fonts.body, DIM, "Loading…", 290)
  end
  local name = fit(drawable(leader.name), 300)
  centered(fonts.small, GOLD, ("Watching %s, who scored %s"):format(name, leader.score), 22)
  hint("back", 572)
end

---@param entry hiscore.Entry
---@param step number From one letter to the next.
---@param group integer How many letters stand together.
local function slots(entry, step, group)
  local letters, gap = entry:letters(), 14
  local width = step * #letters + gap * math.floor((#letters - 1) / group)
  local left = (WIDTH - width) / 2
  panel(left - 16, 305, width + 32, 60)
  for position, letter in ipairs(letters) do
    local x = left + step * (position - 1) + gap * math.floor((position - 1) / group)
    local is_cursor = position == entry:cursor()
    use(WHITE)
    graphics.printf(letter, fonts.body, x, 319, step, "center")
    use(is_cursor and CYAN or DIM, is_cursor and 0.8 + 0.2 * math.sin(6 * clock) or 0.4)
    graphics.rectangle("fill", x + 3, 347, step - 6, is_cursor and 5 or 2)
  end
end

---@param score integer
---@param rank integer|false|nil
---@param entry hiscore.Entry
---@param has_failed boolean
---@param is_daily boolean
function view.name_entry(score, rank, entry, has_failed, is_daily)
  centered(fonts.big, RED, "GAME OVER", 130)
  local place = rank and (": you are number %d!"):format(rank)
    or is_daily and " for the daily challenge"
    or " for the world table"
  centered(fonts.body, GOLD, ("%d points%s"):format(score, place), 205)
  hint("letters", 275)
  slots(entry, 32, #entry:letters())
  hint(has_failed and "retry" or "save", 385)
end

---@param left number
---@param width number
---@param position integer
---@param cells { rank: integer, name: string, score: number, date?: integer }
---@param is_highlighted boolean
---@param date_width number The room at the right for a date.
local function row(left, width, position, cells, is_highlighted, date_width)
  local y, score = 113 + 34 * position, tostring(cells.score)
  if is_highlighted then
    use(GOLD, 0.93 + 0.07 * math.sin(5 * clock))
    graphics.rectangle("fill", left + 12, y - 4, width - 24, 32, 8)
  end
  local rank = tostring(cells.rank)
  local indent = math.max(48, 20 + fonts.body:getWidth(rank))
  local score_end = width - 24 - date_width
  use(is_highlighted and NIGHT or DIM)
  graphics.printf(rank, fonts.body, left, y, indent, "right")
  use(is_highlighted and NIGHT or WHITE)
  local name = fit(drawable(cells.name), score_end - indent - 28 - fonts.body:getWidth(score))
  graphics.printf(name, fonts.body, left + indent + 16, y, width, "left")
  graphics.printf(score, fonts.body, left, y, score_end, "right")
  local date = cells.date and os.date("%Y-%m-%d", cells.date) -- in the player's time zone
  if date then
    use(is_highlighted and NIGHT or DIM)
    graphics.printf(date, fonts.small, left, y + 5, width - 24, "right")
  end
end

---@param left number
---@param width number
---@param text string
local function caption(left, width, text)
  use(CYAN)
  graphics.printf(text, fonts.small, left, 502, width, "center")
end

---@param board hiscore.Board
---@param headline string
---@param highlight? integer
---@param world? starfall.WorldTable
function view.table(board, headline, highlight, world)
  centered(fonts.big, WHITE, "STARFALL", 24)
  glowing_star(236, 53, 18, 0.25 * math.sin(clock))
  glowing_star(564, 53, 18, -0.25 * math.sin(clock))
  centered(fonts.body, CYAN, headline, 88)

  local left, width = world and 16 or 140, world and 428 or 520
  panel(left, 130, width, 364)
  for position, cells in ipairs(board:top(10)) do
    row(left, width, position, cells, position == highlight, 104)
  end
  if world then
    caption(left, width, "This computer")
    left, width = 460, 324
    panel(left, 130, width, 364)
    for position, cells in ipairs(world.rows) do
      row(left, width, position, cells, cells.is_mine, 0)
    end
    caption(left, width, world.caption)
    if world.is_empty then
      use(DIM)
      graphics.printf("No scores yet", fonts.body, left, 290, width, "center")
    end
  end
  hint(world and "online" or "table", world and 536 or 516)
  if world and world.rows[1] and world.rows[1].replay then
    hint("watch", 564)
  end
end

---@param headline string
---@param daily starfall.WorldTable
function view.daily(headline, daily)
  centered(fonts.big, WHITE, "DAILY CHALLENGE", 24)
  centered(fonts.body, CYAN, headline, 88)
  panel(140, 130, 520, 364)
  for position, cells in ipairs(daily.rows) do
    row(140, 520, position, cells, cells.is_mine, 0)
  end
  if not daily.rows[1] then
    local excuse = daily.problem and "No challenge: " .. daily.problem or "Loading…"
    local text = daily.day and "Nobody has played today." or excuse
    use(DIM)
    graphics.printf(drawable(text), fonts.body, 164, 290, 472, "center")
  end
  caption(140, 520, daily.caption)
  if daily.day then
    centered(fonts.body, GOLD, "New stars in " .. os.date("!%H:%M:%S", daily.day.ends_in - 1), 526)
  end
  hint(daily.day and "daily" or "no_daily", 564)
end

---@param page starfall.CodePage
function view.codes(page)
  centered(fonts.big, WHITE, "RECOVERY CODES", 130)
  centered(fonts.body, CYAN, drawable(page.text), 205)
  if page.entry then
    hint("code_letters", 275)
    slots(page.entry, 26, page.group)
  elseif page.code then
    panel(140, 305, 520, 60)
    centered(fonts.body, GOLD, drawable(page.code), 323)
  end
  for index, choice in ipairs(page.choices or {}) do
    local y = 245 + 40 * index
    if index == page.chosen then
      use(GOLD)
      graphics.rectangle("fill", 90, y - 4, 620, 32, 8)
    end
    centered(fonts.body, index == page.chosen and NIGHT or WHITE, drawable(choice), y)
  end
  hint(page.entry and "code" or page.choices and "menu" or "back", 385)
end

---Shows a message along the top, where it hides no hint, if there is one.
---@param message? string
function view.problem(message)
  if not message then
    return
  end
  message = drawable(message)
  local _, lines = fonts.small:getWrap(message, WIDTH - 40)
  local text_height = #lines * fonts.small:getHeight()
  local height = math.max(82, text_height + 20) -- the title is hidden whole
  use(RED)
  graphics.rectangle("fill", 0, 0, WIDTH, height)
  use(NIGHT)
  local y = math.floor((height - text_height) / 2)
  graphics.printf(message, fonts.small, 20, y, WIDTH - 40, "center")
end

return view
