-- Runs Lua code in a child process whose file calls go through faults.c.
local child = require("spec.support.child")
local launch = require("spec.c.launch")
local process = require("spec.support.process")

local faults = {}

-- The words of a command that runs `code` with the variables of faults.c in `settings`. Its umask
-- is `settings.umask`, or else the usual one.
local function command(code, settings)
  local words = {
    "sh",
    "-c",
    "umask " .. (settings.umask or "022") .. '; exec env "$@"',
    "sh",
    "LD_PRELOAD=" .. launch.build .. "/faults.so",
    -- AddressSanitizer wants to be the first library, but works as well after this one.
    "ASAN_OPTIONS=" .. (os.getenv("ASAN_OPTIONS") or "") .. ":verify_asan_link_order=0",
    "GCOV_ERROR_FILE=/dev/null", -- another user cannot write the counts of `make coverage`
  }
  for name, value in pairs(settings) do
    words[#words + 1] = name:find("^FAULT") and name .. "=" .. value or nil
  end
  for _, word in ipairs(child.command(code)) do
    words[#words + 1] = word
  end
  return words
end

local function from_hex(digits)
  return (digits:gsub("..", function(pair)
    return string.char(tonumber(pair, 16))
  end))
end

-- Returns what process.run does, with `calls`: a list of { name, path, struck }, and `effects`: a
-- list of { name, path, detail }.
function faults.run_with(code, settings)
  local result = process.run(command(code, settings))
  result.calls, result.effects = {}, {}
  for line in result.stderr:gmatch("[^\n]+") do
    local effect, where, detail = line:match("^= (%l+)\t(.*)\t(%x*)$")
    if effect then
      table.insert(result.effects, { name = effect, path = where, detail = from_hex(detail) })
    else
      local mark, name, path = line:match("^(!?)(%l+) (/.*)$")
      assert(name, result.stderr)
      table.insert(result.calls, { name = name, path = path, struck = mark == "!" })
    end
  end
  return result
end

-- Runs `code`, with `fault` striking call number `at` if given.
function faults.run(code, fault, at)
  return faults.run_with(code, { FAULT = fault, FAULT_AT = at })
end

-- Starts `code` without waiting, as child.start does.
function faults.start(code, settings)
  local words = command(code, settings)
  for index, word in ipairs(words) do
    words[index] = process.quote(word)
  end
  local pipe = assert(io.popen("echo $$; exec " .. table.concat(words, " ") .. " 2>&1"))
  return pipe, assert(tonumber(pipe:read("*l")))
end

return faults
