-- Writes nothing. It comes before a plain command that does, so that durability.lua has its say.
return 1
