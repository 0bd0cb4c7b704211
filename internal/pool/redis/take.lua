-- Gives each claimant their earlier slot, the lowest free one, or none.
--
-- KEYS     the pools. Each is one hash, so that it vanishes whole or not at all. A user's field holds their
--          first (ticket, slot) pairs. So that a take does not grow with them, each further slot is in the
--          field "user<tab>ticket", and "user<tab>" counts those. Other fields start with a tab.
--          No user id contains one.
-- ARGV     for each pool: the epoch that the caller has seen; then, packed, the cursor that it has seen,
--          cap, released, the number of claimants and, unless all are 0, their tickets; then their users.
--          Packed numbers are 4 bytes, big-endian.
-- Returns  for each pool: false if it is stale, an error, or {epoch, cursor, slot * 4 + kind for each claimant}.
local FRESH, EARLIER, EMPTY, CAPPED = 0, 1, 2, 3
local PACKED_WINS = 16
local call, pack, read, format, args, server = redis.call, struct.pack, struct.unpack, string.format, ARGV, identity()

local function take(key, at)
  local numbers = args[at + 1]
  local seen, cap, released, count = read('>I4I4I4I4', numbers)
  local head = call('HMGET', key, '\tepoch', '\tcursor', '\tserver', '\tgaps_end', unpack(args, at + 2, at + 1 + count))
  local epoch, cursor, gaps_end = head[1], tonumber(head[2]), tonumber(head[4])
  -- A load writes the cursor last, so a half-loaded pool has none.
  if not cursor or head[3] ~= server or (epoch == args[at] and cursor < seen) then return false end

  local reply, writes, written, changed, ticketed = {epoch, 0}, {}, 0, {}, #numbers > 16
  local cursor_before = cursor
  local further -- the fields of further slots and their counts, to be written
  for i = 1, count do
    local user, ticket = args[at + 1 + i], ticketed and read('>I4', numbers, 13 + i * 4) or 0
    local held, grant, further_wins = ticketed and changed[user] or head[4 + i], nil, nil
    if held then
      for pair = 1, #held, 8 do
        local its_ticket, slot = read('>I4I4', held, pair)
        if its_ticket == ticket then grant = slot * 4 + EARLIER end
      end
      if not grant and #held >= PACKED_WINS * 8 then
        local stored = call('HMGET', key, user .. '\t' .. ticket, user .. '\t')
        further = further or {}
        further_wins = further[user .. '\t'] or tonumber(stored[2]) or 0
        grant = stored[1] and stored[1] * 4 + EARLIER
      end
      grant = grant or (#held / 8 + (further_wins or 0) >= cap and CAPPED)
    end
    grant = grant or (cursor >= released and EMPTY)
    if not grant then
      local slot = cursor < gaps_end and tonumber(call('HGET', key, '\t' .. cursor)) or cursor
      if further_wins then
        further[user .. '\t' .. ticket], further[user .. '\t'] = slot, further_wins + 1
      else
        local pair = pack('>I4I4', ticket, slot)
        held = held and held .. pair or pair
        if ticketed then changed[user] = held end -- the user may come again, with another ticket
        writes[written + 1], writes[written + 2] = user, held
        written = written + 2
      end
      cursor, grant = cursor + 1, slot * 4 + FRESH
    end
    reply[2 + i] = grant
  end

  -- An error undoes nothing. With the cursor first, it can lose slots but never give one twice.
  if cursor > cursor_before then call('HSET', key, '\tcursor', format('%d', cursor)) end
  if written > 0 then call('HSET', key, unpack(writes)) end
  if further then
    for field, number in pairs(further) do call('HSET', key, field, format('%d', number)) end
  end
  reply[2] = cursor
  return reply
end

return each_pool(take, function(at) return 2 + read('>I4', args[at + 1], 13) end)
