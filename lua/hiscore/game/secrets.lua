-- Random ids and secrets, and the hashes that are stored in their place. luaossl is loaded on
-- first use, since most commands need neither.
local secrets = {}

---@param bytes string
---@return string
local function hex(bytes)
  return (("%02x"):rep(#bytes)):format(bytes:byte(1, -1))
end

---@param byte_count integer
---@return string # hex
function secrets.random(byte_count)
  return hex(require("openssl.rand").bytes(byte_count))
end

---Secrets are compared by their hashes, so the time that it takes gives nothing away.
---@param text string
---@return string # SHA-256 in hex
function secrets.hash(text)
  return hex(require("openssl.digest").new("sha256"):final(text))
end

return secrets
