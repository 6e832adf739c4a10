-- Tells what a path or a URL leads to, and opens the store that is there. It raises failures.
local failure = require "hiscore.private.failure"
local hiscore = require "hiscore"
local redis_url = require "hiscore.private.redis.url"

local locations = {}

local SQLITE_SIGNATURE = "SQLite format 3\0"
local NO_SUCH_FILE, IS_A_FOLDER, CANNOT_SEEK = 2, 21, 29

---@class hiscore.Location
---@field kind "file"|"folder"|"sqlite"|"redis" a "file" holds one board, and is no store
---@field exists boolean
---@field path string or the URL
---@field name string for messages, without a password

---Takes out of a text the parts of `word` that may be the password of a URL, even a mistyped one.
---@param text string
---@param word string
---@return string
function locations.hide_password(text, word)
  for _, pattern in ipairs { "^[^:]*://(.+@)", "^[^:]*:/?(.+@)", "[?&]pass%a*=.*" } do
    local secret = word:match(pattern)
    text = secret and text:gsub(secret:gsub("%p", "%%%0"), "") or text
  end
  return text
end

---@param path string
---@return hiscore.Location
function locations.locate(path)
  local location =
    { kind = "file", exists = true, path = path, name = locations.hide_password(path, path) }
  local scheme = path:lower():match("^(%a[%w+.-]*)://")
  if scheme == "redis" or scheme == "rediss" then
    location.kind = "redis"
    return location
  elseif path == "" or path:find("://") or path:find("^%s*rediss?:.*@") then
    failure.raise("usage", '"%s" is not a path, nor a redis:// or rediss:// URL', location.name)
  end
  local file, message, number = io.open(path, "rb")
  local start
  if file and select(3, file:seek("cur")) == CANNOT_SEEK then -- reading would use up its text
    file:close()
    local advice = '%s is a pipe or a terminal; only import and export take one, as "-"'
    failure.raise("usage", advice, path)
  elseif file then
    start, message, number = file:read(#SQLITE_SIGNATURE)
    file:close()
  end
  if start == SQLITE_SIGNATURE then
    location.kind = "sqlite"
  elseif number == IS_A_FOLDER then
    location.kind = "folder"
  elseif number and number ~= NO_SUCH_FILE then
    failure.raise("io", "%s", message)
  elseif not start then -- missing or empty
    location.kind = path:find("%.db$") and "sqlite" or path:find("/$") and "folder" or "file"
    location.exists = file ~= nil and location.kind == "file"
  end
  return location
end

---@param location hiscore.Location
function locations.expect_store(location)
  if location.kind == "file" and not location.exists then
    local advice = 'there is no store %s; a new one ends in ".db" or "/", and a URL starts redis://'
    failure.raise("not_found", advice, location.name)
  elseif location.kind == "file" then
    local way_out = location.path:find("%.db$") and "if it was one, restore it from a backup"
      or 'a score file is one board, for commands such as "show" and "import" without --board'
    failure.raise("io", "%s is not a folder or an SQLite database; %s", location.name, way_out)
  end
end

---@return table # the module `hiscore.sqlite`, which is in a rock of its own
function locations.sqlite()
  local is_installed, sqlite = pcall(require, "hiscore.sqlite")
  if not is_installed then
    failure.raise("io", "SQLite needs the rock hiscore-sqlite: %s", sqlite:match("^[^\n]*[^:\n]"))
  end
  return sqlite
end

---The caller closes the store.
---@param location hiscore.Location
---@param access "read"|"write"|"create"
---@param timeout? number for SQLite and Redis
---@return hiscore.Store
function locations.open(location, access, timeout)
  locations.expect_store(location)
  if not location.exists and access ~= "create" then
    failure.raise("not_found", "there is no store %s; check the path", location.name)
  elseif location.kind == "redis" then
    local options = redis_url(location.path)
    options.timeout = timeout
    return (failure.check(require("hiscore.redis").connect(options)))
  elseif location.kind == "sqlite" then
    local options = { read_only = access == "read", timeout = timeout }
    return (failure.check(locations.sqlite().open(location.path, options)))
  end
  return (failure.check(hiscore.folder(location.path)))
end

return locations
