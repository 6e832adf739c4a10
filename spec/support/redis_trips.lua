-- Runs tasks as a server's loop does, and counts the round trips of the built-in Redis client.
local Connection = require "hiscore.private.redis.connection"
local Pipeline = require "hiscore.private.redis.pipeline"
local socket = require "socket"
local tasks = require "hiscore.private.tasks"

local trips = {}

-- Runs each function as a task until all have ended. Returns a list of what each returned, and the
-- number of times that the loop waited.
function trips.run(works)
  local results, left, waits, raised = {}, #works, 0, nil
  for index, work in ipairs(works) do
    tasks.start(function(has_run, ...)
      results[index], left, raised = { ... }, left - 1, raised or not has_run and (...)
    end, work)
  end
  while true do
    local seconds, descriptors = tasks.turn()
    if left == 0 then
      return raised and error(raised, 0) or results, waits
    end
    assert(seconds < math.huge, "a task waits for nothing")
    for index, descriptor in ipairs(descriptors) do
      descriptors[index] = {
        getfd = function()
          return descriptor
        end,
      }
    end
    waits = waits + 1
    socket.select(descriptors, nil, seconds)
  end
end

-- Calls `work`, and returns how many writes to a socket this process's clients made meanwhile, in
-- tasks or not. A new connection makes some of its own, so use the store in a task beforehand.
function trips.count(work)
  local count, call, poll = 0, Connection.call, Pipeline.poll
  function Connection.call(...)
    count = count + 1
    return call(...)
  end
  function Pipeline.poll(pipeline)
    local last = pipeline.calls[#pipeline.calls]
    local has_gathered = pipeline.sent < #pipeline.calls
    local seconds, descriptor = poll(pipeline)
    local has_left = pipeline.calls[pipeline.sent] == last
    count = count + (has_gathered and has_left and 1 or 0)
    return seconds, descriptor
  end
  local has_run, problem = pcall(work)
  Connection.call, Pipeline.poll = call, poll
  return has_run and count or error(problem, 0)
end

return trips
