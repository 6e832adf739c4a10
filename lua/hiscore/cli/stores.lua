-- Tells what a path or a URL leads to, and opens the store that is there.
local failure = require "hiscore.cli.failure"
local hiscore = require "hiscore"
local redis_url = require "hiscore.private.redis.url"

local stores = {}

local SQLITE_SIGNATURE = "SQLite format 3\0"
local NO_SUCH_FILE, IS_A_FOLDER, CANNOT_SEEK = 2, 21, 29

---@class hiscore.cli.Location
---@field kind "file"|"folder"|"sqlite"|"redis"
---@field exists boolean
---@field path string or the URL
---@field name string for messages, without a password
---@field new_paths? string[] what creating the store made, innermost first

local opened = {}

---@param command table from argparse
function stores.declare(command)
  command:argument("STORE", "A folder, an SQLite file or a Redis URL."):target("store")
end

---Has a store or a board closed when the command ends, so that SQLite's WAL goes too.
---@generic T
---@param closable T
---@return T
function stores.close_later(closable)
  opened[#opened + 1] = closable
  return closable
end

function stores.close_all()
  while #opened > 0 do
    table.remove(opened):close()
  end
  collectgarbage() -- Any board that is still open would keep its database open.
end

---Takes out of a text the parts of `word` that may be the password of a URL, even a mistyped one.
---@param text string
---@param word string
---@return string
function stores.hide_password(text, word)
  for _, pattern in ipairs { "^[^:]*://(.+@)", "^[^:]*:/?(.+@)", "[?&]pass%a*=.*" } do
    local secret = word:match(pattern)
    text = secret and text:gsub(secret:gsub("%p", "%%%0"), "") or text
  end
  return text
end

---@param path string
---@return hiscore.cli.Location
function stores.locate(path)
  local location =
    { kind = "file", exists = true, path = path, name = stores.hide_password(path, path) }
  local scheme = path:lower():match("^(%a[%w+.-]*)://")
  if scheme == "redis" or scheme == "rediss" then
    location.kind = "redis"
    return location
  elseif path == "" or path:find("://") or path:find("^%s*rediss?:.*@") then
    failure.misuse('"%s" is not a path, nor a redis:// or rediss:// URL', location.name)
  end
  local file, message, number = io.open(path, "rb")
  local start
  if file and select(3, file:seek("cur")) == CANNOT_SEEK then -- a look would use up its text
    file:close()
    failure.misuse('%s is a pipe or a terminal; only import and export take one, as "-"', path)
  elseif file then
    start, message, number = file:read(#SQLITE_SIGNATURE)
    file:close()
  end
  if start == SQLITE_SIGNATURE then
    location.kind = "sqlite"
  elseif number == IS_A_FOLDER then
    location.kind = "folder"
  elseif number and number ~= NO_SUCH_FILE then
    failure.stop("%s", message)
  elseif not start then -- missing or empty
    location.kind = path:find("%.db$") and "sqlite" or path:find("/$") and "folder" or "file"
    location.exists = file ~= nil and location.kind == "file"
  end
  return location
end

---@param location hiscore.cli.Location
function stores.expect_store(location)
  if location.kind == "file" and not location.exists then
    local advice = 'there is no store %s; a new one ends in ".db" or "/", and a URL starts redis://'
    failure.stop(advice, location.name)
  elseif location.kind == "file" then
    local way_out = location.path:find("%.db$") and "if it was one, restore it from a backup"
      or 'a score file is one board, for commands such as "show" and "import" without --board'
    failure.stop("%s is not a folder or an SQLite database; %s", location.name, way_out)
  end
end

---@return table
function stores.sqlite()
  local is_installed, sqlite = pcall(require, "hiscore.sqlite")
  if not is_installed then
    local reason = failure.describe(sqlite):gsub(":$", "")
    failure.stop("SQLite needs the rock hiscore-sqlite: %s", reason)
  end
  return sqlite
end

---@param path string
---@return string[] # the path, and each folder above it that is missing
function stores.missing_paths(path)
  local paths = { path }
  for _ in path:gmatch("/") do
    path = path:match("^(.*[^/])/+[^/]+/*$")
    if not path or stores.locate(path).exists then
      break
    end
    paths[#paths + 1] = path
  end
  return paths
end

---@param location hiscore.cli.Location
---@param access "read"|"write"|"create"
---@return hiscore.Store
function stores.open(location, access)
  stores.expect_store(location)
  if not location.exists and access ~= "create" then
    failure.stop("there is no store %s; check the path", location.name)
  end
  location.new_paths = not location.exists and stores.missing_paths(location.path) or nil
  local store, message, code
  if location.kind == "redis" then
    store, message, code = require("hiscore.redis").connect(redis_url(location.path))
  elseif location.kind == "sqlite" then
    store, message, code = stores.sqlite().open(location.path, { read_only = access == "read" })
  else
    store, message, code = hiscore.folder(location.path)
  end
  return stores.close_later((failure.check(store, message, code)))
end

---The path whose permissions a copy of a store gets. Redis has none, so that copy is private.
---@param location hiscore.cli.Location
---@return string?
function stores.model_of(location)
  return location.kind == "sqlite" and location.path or location.kind == "redis" and "" or nil
end

---Removes a store that a failed command created, if it has no boards.
---@param location hiscore.cli.Location as it was before
---@param store hiscore.Store
function stores.remove_if_new(location, store)
  if location.new_paths and #store:names() == 0 then
    stores.close_all()
    for _, path in ipairs(location.new_paths) do
      os.remove(path)
    end
  end
end

return stores
