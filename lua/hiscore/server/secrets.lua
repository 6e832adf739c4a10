-- Random ids and secrets, and the hashes that are stored in their place.
local digest = require "openssl.digest"
local rand = require "openssl.rand"

local secrets = {}

---@param bytes string
---@return string
local function hex(bytes)
  return (("%02x"):rep(#bytes)):format(bytes:byte(1, -1))
end

---@param byte_count integer
---@return string # hex
function secrets.random(byte_count)
  return hex(rand.bytes(byte_count))
end

---Secrets are compared by their hashes, so the time that it takes gives nothing away.
---@param text string
---@return string # SHA-256 in hex
function secrets.hash(text)
  return hex(digest.new("sha256"):final(text))
end

return secrets
