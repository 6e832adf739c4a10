local failure = require "hiscore.cli.failure"
local output = require "hiscore.cli.output"

local serve = { summary = "Serve boards over HTTP.", example = "server.lua --port 8080" }

---@param word string
---@return integer? port, string? message
local function to_port(word)
  local port = word:find("^%d%d?%d?%d?%d?$") and tonumber(word)
  if not port or port > 65535 then
    return nil, ('"%s" is not a port from 0 to 65535'):format(word)
  end
  return port --[[@as integer]]
end

---@param command table
function serve.declare(command)
  command
    :argument("CONFIG", 'A Lua file. Without it, the board "arcade" is kept in hiscore.db.')
    :target("config")
    :args("?")
  command:option("--port", "The port; 0 takes a free one.", "8080"):argname("N"):convert(to_port)
  command
    :option("--bind", "The address; 0.0.0.0 lets other machines in.", "127.0.0.1")
    :argname("ADDRESS")
end

---They are loaded only now, so that the other commands start quickly, and without them.
---@param command string
function serve.expect_libraries(command)
  for _, module in ipairs { "hiscore.http", "cjson", "mime", "openssl.rand" } do
    local is_loaded, problem = pcall(require, module)
    if not is_loaded then
      local advice = '"%s" needs the rock hiscore-server (%s); "make install" installs it, and '
        .. 'in a checkout "make setup server" builds it'
      failure.stop(advice, command, problem:match("^[^\n]*[^:\n]"))
    end
  end
end

---@param args hiscore.cli.Arguments
function serve.run(args)
  serve.expect_libraries("serve")
  local admin_token = os.getenv("HISCORE_ADMIN_TOKEN")
  require "hiscore.server.run"(args.config, args.bind, args.port, admin_token, output.write)
end

return serve
