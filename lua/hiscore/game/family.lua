-- A family: the boards whose names have one start. Its members share its rules, and each is made by
-- its first score. These records are a stored format, in which FAMILY ends in its "*":
--
--   d/FAMILY        The options, as a board stores them. A member takes them when it is next used.
--   m/FAMILY/ORDER  A member's name. It is written before the board is made.
--   n/FAMILY        How many members there are.
local definitions = require "hiscore.private.definitions"
local failure = require "hiscore.private.failure"
local redefine = require "hiscore.game.redefine"
local tables = require "hiscore.private.tables"
local tasks = require "hiscore.private.tasks"

local check = failure.check

local PAGE, MEMBERS_A_TIDY = 1000, 20

---What binds a player who makes a member.
---@class hiscore.game.Quota
---@field most number of members
---@field charge fun() raises if the player has made too many

---@class hiscore.game.Family
---@field game hiscore.game.Game
---@field rules hiscore.game.Rules
---@field stem string the name without its "*"
---@field model hiscore.game.Board which is never stored
---@field text? string the record of the options, as last read
---@field fitted table<string, true> the stored members that are known to have those options
---@field private decoded? hiscore.Definition of `text`
---@field private line hiscore.Task[] those who want to make a member; the first is at it
---@field private sweep? { since: number, after: string? } how far `tidy` has come
local Family = {}
Family.__index = Family

---@param model hiscore.game.Board
---@return hiscore.game.Family
function Family.new(model)
  local self = { game = model.game, rules = model.rules, model = model, line = {}, fitted = {} }
  self.stem = model.rules.name:sub(1, -2)
  return setmetatable(self, Family)
end

---@param name string
---@return string # whose byte order puts 2 before 10, and which no other name gives
function Family.order_of(name)
  return (
    name:gsub("%f[%d](0*)(%d*)", function(zeros, digits)
      return string.char(48 + math.min(#digits, 46)) .. digits .. ("!"):rep(#zeros)
    end)
  )
end

---@param name string
---@return string # of the record that lists it
function Family:key_of(name)
  local own = name:sub(#self.stem:gsub("%d+$", "") + 1)
  return "m/" .. self.rules.name .. "/" .. Family.order_of(own)
end

---@return hiscore.Definition # as the latest server to start has recorded it
function Family:definition()
  self.text = self.game.storage:read({ "d/" .. self.rules.name })[1] or self.text
  if not (self.decoded and self.decoded.text == self.text) then
    self.decoded = check(definitions.stored(self.rules.name, self.text --[[@as string]]))
  end
  return self.decoded
end

---@param first integer
---@param count integer
---@param after? string a member, after which `first` counts; that spares reading those before it
---@return string[] names in natural order
---@return integer total
function Family:members(first, count, after)
  local storage, names, seen = self.game.storage, {}, 0
  after = after and self:key_of(after)
  local total = tonumber(storage:read({ "n/" .. self.rules.name })[1]) or 0
  local last = count > 0 and first <= total and first + count - 1 or 0
  while seen < last do
    local size = math.min(last - seen, PAGE)
    local page = check(storage.records:scan("m/" .. self.rules.name .. "/", after, size))
    for i = math.max(first - seen, 1), #page / 2 do
      names[#names + 1] = page[2 * i]
    end
    after = page[2 * size - 1]
    seen = after and seen + size or last
  end
  return names, total --[[@as integer]]
end

---Lists a name, or takes it off the list.
---@param name string
---@param is_member boolean
---@param quota? hiscore.game.Quota
function Family:enrol(name, is_member, quota)
  local storage, key, counter = self.game.storage, self:key_of(name), "n/" .. self.rules.name
  local is_charged = false
  repeat
    local found = storage:read { key, counter }
    if (found[1] ~= false) == is_member then
      return
    elseif quota and (tonumber(found[2]) or 0) >= quota.most then
      local problem = 'the family "%s" is at its limit of %.0f boards'
      failure.raise_because("full", "boards", problem, self.rules.name, quota.most)
    elseif quota and not is_charged then
      is_charged = true
      quota.charge()
    end
    local changes = { [key] = is_member and name, [counter] = is_member and 1 or -1 }
  until storage:write(changes, { [key] = found[1], [counter] = found[2] })
end

---Makes a member, unless it is there.
---@param name string
---@param quota? hiscore.game.Quota
function Family:make(name, quota)
  local storage = self.game.storage
  self:enrol(name, true, quota)
  local definition = tables.merged(self:definition(), { name = name })
  storage:atomically(function()
    if not check(storage.catalogue:find(name)) then
      storage:forget(name)
      check(storage.catalogue:define(name, nil, definition))
    end
  end, true)
end

---As `make`, but requests take turns, so two for one name are charged once.
---@param name string
---@param quota? hiscore.game.Quota
function Family:admit(name, quota)
  local line, task = self.line, tasks.current()
  if not task then
    return self:make(name, quota)
  end
  line[#line + 1] = task
  local raised = line[2] and tasks.wait()
  if not raised then
    raised = select(2, tasks.try(self.make, self, name, quota))
  end
  table.remove(line, 1)
  if line[1] then -- In an outage, the others need not each wait for the store.
    tasks.wake(line[1], type(raised) == "table" and raised.is_from_store and raised or nil)
  end
  return raised and error(raised, 0)
end

---Brings a member's stored options, and its periods', up to date.
---@param member hiscore.game.Board
function Family:fit(member)
  local storage = self.game.storage
  local find = storage.catalogue.head or storage.catalogue.find -- Redis's `find` takes two trips.
  local id, text = check(find(storage.catalogue, member.rules.name))
  if id and text ~= self.text and not self.game.only_reads then
    local options = tables.merged({ capacity = math.huge }, self:definition().options)
    if redefine.is_outdated(member.rules.name, text, options) then
      storage:atomically(function()
        redefine.update(member, options)
      end)
    end
  end
  self.fitted[member.rules.name] = id and true or nil
end

---Does the housekeeping of the next few members.
---@param now number
function Family:tidy(now)
  local model = self.model
  local sweep = self.sweep or model:is_untidy(now) and { since = now }
  if sweep then
    local prefix = "m/" .. self.rules.name .. "/"
    local page = check(self.game.storage.catalogue:scan(prefix, sweep.after, MEMBERS_A_TIDY))
    sweep.after = page[2 * MEMBERS_A_TIDY - 1]
    self.sweep = sweep.after and sweep or nil
    for i = 2, #page, 2 do
      local member = model:member(page[i])
      if member:is_unmade() then -- A score that is making it just now will list it again.
        self:enrol(page[i], false)
      else
        member:tidy(now)
      end
      tasks.pause()
    end
    model.tidied_at = self.sweep and model.tidied_at or sweep.since
  end
end

return Family
