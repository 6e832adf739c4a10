-- Redis or Valkey servers of our own, on free loopback ports. Each has an append-only file, as
-- `sync` demands, which it never flushes, and which goes when the server is stopped.
local Connection = require "hiscore.private.redis.connection"
local files = require "spec.support.files"
local shell = require "spec.support.shell"
local socket = require "socket"

local HOST, PATIENCE, SLOTS = "127.0.0.1", 30, 16384
local UNFLUSHED_LOG =
  { "--appendonly", "yes", "--appendfsync", "no", "--auto-aof-rewrite-percentage", "0" }

local redis_server = {}

-- Returns `count` different ports (default 1) that nothing listens on.
function redis_server.free_port(count)
  local probe = assert(socket.bind(HOST, 0))
  local port = math.floor(tonumber((select(2, probe:getsockname()))))
  local function release(...)
    probe:close()
    return port, ...
  end
  if (count or 1) == 1 then
    return release()
  end
  return release(redis_server.free_port(count - 1))
end

-- Returns what `condition()` does once that is true, and raises if it never is.
function redis_server.wait_for(what, condition)
  local deadline = socket.gettime() + PATIENCE
  repeat
    local result = condition()
    if result then
      return result
    end
    socket.sleep(0.02)
  until socket.gettime() > deadline
  error("gave up waiting for " .. what, 2)
end

local function is_listening(port)
  local connection = socket.connect(HOST, port)
  return connection ~= nil and connection:close() ~= nil
end

local function call(port, login, ...)
  local words, deadline = { ... }, socket.gettime() + PATIENCE
  for index, word in ipairs(words) do
    words[index] = tostring(word)
  end
  local connection = assert(Connection.open(HOST, port, login, deadline))
  local reply, problem = connection:call(words, deadline)
  connection:close()
  return reply or error(("%s: %s"):format(words[1], problem), 0)
end

-- Runs the command `words`, and returns once it listens on `port`. Stopping it removes `folder`.
local function launch(words, port, folder, login)
  local program = words[1]
  for index, word in ipairs(words) do
    words[index] = shell.quote(word)
  end
  local log = folder .. "/log"
  local pid =
    shell.check(("%s >%s 2>&1 & echo $!"):format(table.concat(words, " "), shell.quote(log)))
  files.write(folder .. "/server.pid", pid) -- for .ci/redis, should this process die first

  local server, is_running = { port = port, pid = pid }, true
  function server.command(...)
    return call(port, login or {}, ...)
  end
  function server.stop()
    if is_running then
      is_running = false
      shell.capture("kill -9 " .. pid .. " 2>&1")
      redis_server.wait_for("a server to stop", function()
        return not is_listening(port)
      end)
      files.remove(folder)
    end
  end

  if not pcall(redis_server.wait_for, program, function()
    return is_listening(port)
  end) then
    local printed = files.read(log)
    server.stop()
    error(program .. " did not start: " .. printed)
  end
  return server
end

-- Options: `program` (default redis-server), `arguments` (more words for it), `port`, and `login`
-- (the `username`, `password` and `tls` that `command` needs).
-- Returns { port, pid, stop(), command(...) }. `stop` kills it, and does nothing a second time.
-- `command` uses a fresh connection, and returns the reply ("" for nil) or raises the error.
function redis_server.start(options)
  options = options or {}
  local folder, port = files.scratch(), options.port or redis_server.free_port()
  local program = options.program or "redis-server"
  local words = { program, "--bind", HOST, "--port", port, "--dir", folder, "--save", "" }
  for _, arguments in ipairs { UNFLUSHED_LOG, options.arguments or {} } do
    for _, word in ipairs(arguments) do
      words[#words + 1] = word
    end
  end
  return launch(words, port, folder, options.login)
end

-- Starts twemproxy in front of `server`, for which it waits half a second. Returns as `start` does.
function redis_server.start_proxy(server)
  local folder, port, statistics = files.scratch(), redis_server.free_port(2)
  local settings =
    "pool:\n  listen: %s:%d\n  redis: true\n  timeout: 500\n  servers:\n  - %s:%d:1\n"
  local path = folder .. "/proxy.yml"
  files.write(path, settings:format(HOST, port, HOST, server.port))
  return launch({ "nutcracker", "-c", path, "-a", HOST, "-s", statistics }, port, folder)
end

-- Starts a Sentinel that watches `master` by the name "main". `lines` go into its settings. Returns
-- as `start` does.
function redis_server.start_sentinel(master, lines)
  local folder, port = files.scratch(), redis_server.free_port()
  local settings = "bind %s\nport %d\ndir %s\nsentinel monitor main %s %d 1\n%s\n"
  local path = folder .. "/sentinel.conf"
  files.write(path, settings:format(HOST, port, folder, HOST, master.port, lines))
  return launch({ "redis-sentinel", path }, port, folder)
end

local function start_node(cluster, program)
  local port, bus = redis_server.free_port(2)
  local arguments = {}
  local settings = "--cluster-enabled yes --cluster-node-timeout 1000 --repl-diskless-sync-delay 0"
    .. " --cluster-replica-validity-factor 0 --cluster-port "
    .. bus
  for word in settings:gmatch("%S+") do
    arguments[#arguments + 1] = word
  end
  local node = redis_server.start { program = program, port = port, arguments = arguments }
  table.insert(cluster.nodes, node)
  node.id, node.bus = node.command("CLUSTER", "MYID"), bus
  return node
end

local function wait_until_agreed(cluster)
  for _, node in ipairs(cluster.nodes) do
    redis_server.wait_for("the cluster to form", function()
      local _, known = node.command("CLUSTER", "NODES"):gsub("%d+ connected", "")
      return known == #cluster.nodes
        and not node.command("CLUSTER", "NODES"):find("handshake")
        and node.command("CLUSTER", "INFO"):find("cluster_state:ok")
    end)
  end
end

local function introduce(cluster, node)
  for _, other in ipairs(cluster.nodes) do
    if other ~= node then
      node.command("CLUSTER", "MEET", HOST, other.port, other.bus)
    end
  end
end

local function form(cluster, program, count)
  for index = 1, count do
    local node = start_node(cluster, program)
    local first, last = math.floor(SLOTS * (index - 1) / count), math.floor(SLOTS * index / count)
    node.command("CLUSTER", "ADDSLOTSRANGE", first, last - 1)
    node.command("CLUSTER", "SET-CONFIG-EPOCH", index)
    introduce(cluster, node)
  end
  wait_until_agreed(cluster)
end

-- Options: `program`, and `masters` (default 3). Returns { port, nodes, stop(), owner(key),
-- add_replica(master) }. A node is a server with an `id`; `port` is the first one's.
function redis_server.start_cluster(options)
  options = options or {}
  local cluster = { nodes = {} }

  function cluster.stop()
    for _, node in ipairs(cluster.nodes) do
      node.stop()
    end
  end

  -- The master that has `key`, according to `asked` (default: the first node).
  function cluster.owner(key, asked)
    asked = asked or cluster.nodes[1]
    local slot = asked.command("CLUSTER", "KEYSLOT", key)
    for _, range in ipairs(asked.command("CLUSTER", "SLOTS")) do
      for _, node in ipairs(cluster.nodes) do
        if range[1] <= slot and slot <= range[2] and range[3][3] == node.id then
          return node
        end
      end
    end
  end

  -- Returns the replica once it has the master's data, and every node knows its role.
  function cluster.add_replica(master)
    local replica = start_node(cluster, options.program)
    introduce(cluster, replica)
    wait_until_agreed(cluster)
    replica.command("CLUSTER", "REPLICATE", master.id)
    for _, node in ipairs(cluster.nodes) do
      redis_server.wait_for("the replica to follow", function()
        return node.command("CLUSTER", "NODES"):find("slave " .. master.id, 1, true)
          and replica.command("INFO", "replication"):find("master_link_status:up")
      end)
    end
    return replica
  end

  local formed, problem = pcall(form, cluster, options.program, options.masters or 3)
  if not formed then
    cluster.stop()
    error(problem, 0)
  end
  cluster.port = cluster.nodes[1].port
  return cluster
end

return redis_server
