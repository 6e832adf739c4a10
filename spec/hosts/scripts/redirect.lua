-- An HTTPS site that has moved: it redirects each request to /elsewhere, and logs what comes there.
-- It takes cert.pem and key.pem from its folder, and writes the files port and elsewhere.log.
local socket = require "socket"
local ssl = require "ssl"

local TLS = { mode = "server", protocol = "any", certificate = "cert.pem", key = "key.pem" }
local listener = assert(socket.bind("127.0.0.1", 0))
local _, port = listener:getsockname()
local log = assert(io.open("elsewhere.log", "w"))
assert(io.open("port", "w")):write(port):close()
listener:settimeout(30)
for connection in listener.accept, listener do
  local peer, lines = assert(ssl.wrap(connection, TLS)), {}
  peer:dohandshake()
  repeat
    lines[#lines + 1] = peer:receive() or ""
  until lines[#lines] == ""
  local status = ("307 Moved\r\nLocation: https://localhost:%d/elsewhere"):format(port)
  if lines[1]:find("/elsewhere") then
    status = "200 OK"
    log:write(table.concat(lines, "\n")):flush()
  end
  peer:send(("HTTP/1.1 %s\r\nContent-Length: 0\r\n\r\n"):format(status))
  peer:close()
end
