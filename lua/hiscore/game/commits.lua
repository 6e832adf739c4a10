-- The transactions of a server on SQLite. A request's writes wait for the end of the loop's turn,
-- where those of all the requests in hand share one commit. No task runs while it is open, so none
-- can read what may yet be undone.
local failure = require "hiscore.private.failure"
local tasks = require "hiscore.private.tasks"

local MOST_A_COMMIT = 128
local SECONDS_BETWEEN_TRIES, SECONDS_OF_PATIENCE = 0.001, 2 -- for another process's lock

---@class hiscore.game.Commits
---@field private catalogue any
---@field private waiting { task: hiscore.Task, work: function, shares: boolean?, since: integer }[]
---@field private state { in_transaction: boolean? }
---@field private flush hiscore.Poller
local Commits = {}
Commits.__index = Commits

---Runs the works in the transaction that has begun, and ends it.
---@private
---@param batch { work: function, result: any }[]
---@return any raised nil if it was committed
---@return table? culprit the entry that raised it
function Commits:run(batch)
  self.state.in_transaction = true
  for _, entry in ipairs(batch) do
    local has_run, result = pcall(entry.work)
    if not has_run then
      self.state.in_transaction = false
      self.catalogue:rollback()
      return result, entry
    end
    entry.result = result
  end
  self.state.in_transaction = false
  local is_committed, message, code = self.catalogue:commit()
  return not is_committed and failure.of_store(message, code) or nil
end

---@package
---@return number? seconds until it should be called again
function Commits:commit_waiting()
  local waiting = self.waiting
  local has_lock, message, code = self.catalogue:begin(true)
  if has_lock == false then
    while waiting[1] and math.abs(os.time() - waiting[1].since) > SECONDS_OF_PATIENCE do
      local busy = failure.of_store("another process holds the database's lock", "busy")
      tasks.wake(table.remove(waiting, 1).task, busy)
    end
    return waiting[1] and SECONDS_BETWEEN_TRIES
  end
  local batch = { table.remove(waiting, 1) }
  while batch[1].shares and waiting[1] and waiting[1].shares and #batch < MOST_A_COMMIT do
    batch[#batch + 1] = table.remove(waiting, 1)
  end
  local raised, culprit
  if has_lock then
    raised, culprit = self:run(batch)
  else
    raised = failure.of_store(message, code)
  end
  for _, entry in ipairs(batch) do
    local is_bystander = culprit and culprit ~= entry
    local own = is_bystander and failure.of_store("another request in its commit failed") or raised
    tasks.wake(entry.task, own)
  end
  return waiting[1] and 0
end

---Runs `work` in a transaction, and returns its result once that is committed.
---@param work function
---@param shares? boolean whether it raises only if the store fails, so that others may join it
---@return any
function Commits:atomically(work, shares)
  if self.state.in_transaction then
    return work()
  end
  local entry = { task = tasks.current(), work = work, shares = shares, since = os.time() }
  local raised
  if entry.task then
    self.waiting[#self.waiting + 1] = entry
    tasks.poll(self.flush)
    raised = tasks.wait()
  else
    failure.check(self.catalogue:begin())
    raised = self:run { entry }
  end
  return raised and error(raised, 0) or entry.result
end

---@param catalogue any
---@param state table whose `in_transaction` it keeps true
---@return hiscore.game.Commits
function Commits.new(catalogue, state)
  local self = setmetatable({ catalogue = catalogue, waiting = {}, state = state }, Commits)
  function self.flush()
    return self:commit_waiting()
  end
  return self
end

return Commits
