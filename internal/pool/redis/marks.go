package redis

import (
	"context"
	_ "embed"
	"fmt"
	"strconv"

	"hongbao/internal/timeline"
)

var (
	//go:embed marks.lua
	marksSource string
	marksScript = newScript(marksSource)
)

const laneFormat = "%d:%d"

// Exchange implements timeline.Board.
func (s *Store) Exchange(ctx context.Context, raise, covered timeline.Marks) (timeline.Marks, error) {
	args := []string{strconv.Itoa(2 * len(raise))}
	for _, marks := range []timeline.Marks{raise, covered} {
		for lane, commits := range marks {
			args = append(args, fmt.Sprintf(laneFormat, lane.Timeline, lane.ID), strconv.FormatInt(commits, 10))
		}
	}
	board := s.run(ctx, marksScript, []request{{s.KeyPrefix() + "marks", args}})[0]
	if board.err != nil {
		return nil, board.err
	}
	fields, err := board.AsIntMap()
	marks := make(timeline.Marks, len(fields))
	for field, commits := range fields {
		var lane timeline.Lane
		if _, err := fmt.Sscanf(field, laneFormat, &lane.Timeline, &lane.ID); err != nil {
			return nil, errBadReply
		}
		marks[lane] = commits
	}
	return marks, err
}
