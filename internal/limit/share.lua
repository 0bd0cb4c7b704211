-- Adds one node's use to a token bucket that all nodes share.
--
-- KEYS[1]  the bucket: when it is full again, on this server's clock. It expires then.
-- ARGV     in microseconds: the time that the node has spent; the most debt that spending may leave; a ban
-- Returns  the debt: microseconds until the bucket is full.
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]
local debt = math.max((tonumber(redis.call('GET', KEYS[1])) or 0) - now, 0)
debt = math.max(debt, math.min(debt + ARGV[1], tonumber(ARGV[2])), tonumber(ARGV[3]))
redis.call('SET', KEYS[1], string.format('%.0f', now + debt), 'PX', math.floor(debt / 1000) + 1)
return debt
