-- Random ids and secrets, and the hashes that are stored in their place. luaossl is loaded on
-- first use, since most commands need neither.
local secrets = {}

local DIGITS = {}
for byte = 0, 255 do
  DIGITS[string.char(byte)] = ("%02x"):format(byte)
end

---@param bytes string
---@return string
local function hex(bytes)
  return (bytes:gsub(".", DIGITS))
end

---@param byte_count integer
---@return string # hex
function secrets.random(byte_count)
  return hex(require("openssl.rand").bytes(byte_count))
end

---Secrets are compared by their hashes, so the time that it takes gives nothing away.
---@param text string
---@param byte_count? integer to give only the first few
---@return string # SHA-256 in hex
function secrets.hash(text, byte_count)
  return hex(require("openssl.digest").new("sha256"):final(text):sub(1, byte_count))
end

return secrets
