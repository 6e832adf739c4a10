-- Work that can wait without holding up the process. A server runs each request as a task, until it
-- waits for a commit, a reply or its turn, and between its own waits it calls `tasks.turn`.
--
-- Outside a task, which is wherever no server is, the same code simply blocks.
local tasks = {}

local unpack = rawget(table, "unpack") or rawget(_G, "unpack")
local create, resume, yield = coroutine.create, coroutine.resume, coroutine.yield

local MOST_SPARE = 64
local ENDED = {}

---@alias hiscore.Task thread
---Returns for how many seconds it can wait, and maybe a descriptor to wait for; or nil to end.
---@alias hiscore.Poller fun(): number?, integer?

local endings = {} ---@type table<hiscore.Task, function> of those under way
local spare, woken, paused, pollers = {}, {}, {}, {}

---A coroutine is used again, since growing a new one's stack costs as much as a short request.
local function serve(work, ...)
  return serve(yield(ENDED, work(...)))
end

---@param task hiscore.Task
---@param has_run boolean
---@param mark any or the error
local function after_step(task, has_run, mark, ...)
  if not has_run or mark == ENDED then
    local ending = endings[task]
    endings[task] = nil
    if not has_run then
      return ending(false, mark)
    end
    spare[#spare + 1] = #spare < MOST_SPARE and task or nil
    return ending(true, ...)
  end
end

---Runs `work(...)` until it ends or waits.
---@param ending function gets what `pcall` would return; it must neither raise nor wait
---@param work function
function tasks.start(ending, work, ...)
  local task = table.remove(spare) or create(serve)
  endings[task] = ending
  return after_step(task, resume(task, work, ...))
end

---@return hiscore.Task? # nil in a host's own coroutine too
function tasks.current()
  local running = coroutine.running()
  return endings[running] and running or nil
end

---Suspends the current task until it is woken.
---@return any ... what `wake` was given
function tasks.wait()
  return yield()
end

---Has a waiting task go on within the present turn, or at the next.
---@param task hiscore.Task
function tasks.wake(task, ...)
  woken[#woken + 1] = { task, count = select("#", ...), ... }
end

---Lets the requests that have come meanwhile go first. For long work, between its slices.
function tasks.pause()
  local task = tasks.current()
  if task then
    paused[#paused + 1] = task
    yield()
  end
end

---Calls the functions side by side, so that they share their waits. Once all have ended, it raises
---the first error.
---@param works function[]
---@return any[] # the first result of each
function tasks.all(works)
  local task, results, left = tasks.current(), {}, #works
  local has_failed, raised, is_waiting = false, nil, false
  for i, work in ipairs(works) do
    if not task then
      results[i] = work()
    else
      tasks.start(function(has_run, result)
        results[i], left = result, left - 1
        if not (has_run or has_failed) then
          has_failed, raised = true, result
        end
        if left == 0 and is_waiting then
          tasks.wake(task)
        end
      end, work)
    end
  end
  if task and left > 0 then
    is_waiting = true
    yield()
  end
  return has_failed and error(raised, 0) or results
end

---As `pcall`, for work that may wait, which plain Lua 5.1's cannot.
---@param work function
---@return boolean has_run, any result_or_error, any ...
function tasks.try(work, ...)
  if not tasks.current() then
    return pcall(work, ...)
  end
  local task, outcome, is_waiting = tasks.current(), nil, false
  tasks.start(function(...)
    outcome = { count = select("#", ...), ... }
    if is_waiting then
      tasks.wake(task --[[@as thread]])
    end
  end, work, ...)
  if not outcome then
    is_waiting = true
    yield()
  end
  ---@cast outcome table
  return unpack(outcome, 1, outcome.count)
end

---Has each turn call a poller, outside any task, until that returns nil. It must not raise.
---@param poller hiscore.Poller
function tasks.poll(poller)
  pollers[poller] = true
end

local function run_woken()
  while woken[1] do
    local due = woken
    woken = {}
    for _, entry in ipairs(due) do
      after_step(entry[1], resume(entry[1], unpack(entry, 2, entry.count + 1)))
    end
  end
end

---Goes on until every task is waiting. Of those that have paused, one gets a slice.
---@return number seconds for which the caller may wait
---@return integer[] descriptors that end the wait once they can be read
function tasks.turn()
  local seconds, descriptors
  if paused[1] then
    tasks.wake(table.remove(paused, 1))
  end
  repeat
    run_woken()
    seconds, descriptors = paused[1] and 0 or math.huge, {}
    local due = pollers
    pollers = {}
    for poller in pairs(due) do
      local patience, descriptor = poller()
      pollers[poller] = pollers[poller] or patience and true
      seconds, descriptors[#descriptors + 1] = math.min(seconds, patience or seconds), descriptor
    end
  until not woken[1]
  return seconds, descriptors
end

return tasks
