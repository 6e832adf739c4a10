-- A real nginx on loopback, which serves a server under the path /scores/ and nothing else.
local files = require "spec.support.files"
local redis_server = require "spec.support.redis_server"
local shell = require "spec.support.shell"

local CONFIG = [[
daemon off; master_process off; pid nginx.pid;
events {}
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
  scgi_temp_path .;
  %s
}]]
local SITE = [[
server {
  listen 127.0.0.1:PORT;
  location / { return 410; }
  location /scores/ { proxy_pass %s/; }
}]]
local START = [[cd %s; N=%s; L=$(echo "$N"/usr/lib/*-linux-*)
LD_LIBRARY_PATH="$L:$N/lib/${L##*/}" "$N/usr/sbin/nginx" -p "$PWD" -c nginx.conf -e stderr \
  >log 2>&1 & echo $!]]

-- `site` is another server block to use, with PORT for its port. Returns { url, port, stop }.
return function(server_url, site)
  local nginx = shell.check("sh tools/nginx"):match("([^\n]+)\n?$")
  local folder, port = files.scratch(), redis_server.free_port()
  site = (site or SITE:format(server_url)):gsub("PORT", port)
  files.write(folder .. "/nginx.conf", CONFIG:format(site))
  local pid = shell.check(START:format(shell.quote(folder), shell.quote(nginx))):match("%d+")
  local has_started = pcall(redis_server.wait_for, "nginx", function()
    return files.exists(folder .. "/nginx.pid") -- written after it listens
  end)
  assert(has_started, files.read(folder .. "/log"))
  return {
    url = ("http://127.0.0.1:%d/scores"):format(port),
    port = port,
    stop = function()
      shell.capture("kill -KILL " .. pid)
      files.remove(folder)
    end,
  }
end
