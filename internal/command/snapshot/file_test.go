package snapshot

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"
)

func sample(t *testing.T) (src []byte, s *Snapshot) {
	src, err := os.ReadFile("../../../testdata/snapshot/format-1.json")
	if err != nil {
		t.Fatal(err)
	}
	s, err = Parse("sample", src)
	if err != nil {
		t.Fatal(err)
	}
	return src, s
}

func written(t *testing.T, s *Snapshot) []byte {
	var out bytes.Buffer
	if err := s.WriteJSON(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// holds reports whether one JSON value contains all of another. Its objects may have extra fields.
func holds(got, want json.RawMessage) bool {
	var gotFields, wantFields map[string]json.RawMessage
	var gotItems, wantItems []json.RawMessage
	switch {
	case json.Unmarshal(want, &wantFields) == nil:
		lost := func(key string) bool { return !holds(gotFields[key], wantFields[key]) }
		return json.Unmarshal(got, &gotFields) == nil &&
			!slices.ContainsFunc(slices.Collect(maps.Keys(wantFields)), lost)
	case json.Unmarshal(want, &wantItems) == nil:
		return json.Unmarshal(got, &gotItems) == nil && slices.EqualFunc(gotItems, wantItems, holds)
	}
	return bytes.Equal(got, want)
}

// The sample has every field that format 1 began with, and must never be edited: old snapshots stay attached to
// tickets, and must still be read.
func TestFormat1IsReadWhole(t *testing.T) {
	src, s := sample(t)
	if again := written(t, s); !holds(again, src) {
		t.Errorf("something was lost:\n%s", again)
	}
	s.Roots[0].Modules[2].Inside = ""
	if holds(written(t, s), src) {
		t.Error("this test would not notice a loss")
	}
}

func TestAnOldSnapshotIsNotTakenForOneThatFoundNothing(t *testing.T) {
	_, s := sample(t)
	s.Roots[0].DevOverrides, s.Roots[0].InitArgs = []DevOverride{}, []InitArg{}
	again, err := Parse("", written(t, s))
	if err != nil {
		t.Fatal(err)
	}
	if r := again.Roots[0]; r.DevOverrides == nil || r.InitArgs == nil || r.IgnoredFiles != nil {
		t.Errorf("got %#v, %#v, %#v", r.DevOverrides, r.InitArgs, r.IgnoredFiles)
	}
}

func TestACutAnywhereIsNamed(t *testing.T) {
	src, _ := sample(t)
	for end := 1; end < len(bytes.TrimSpace(src)); end++ {
		if _, err := Parse("a.json", src[:end]); err == nil ||
			!strings.HasPrefix(err.Error(), "a.json: the file is cut short") {
			t.Fatalf("cut at %d: %v", end, err)
		}
	}
}

func TestNamesSurviveAnyCodePage(t *testing.T) {
	_, s := sample(t)
	s.Label, s.Roots[0].Path = "büro 🏢", "envs\\cafe\u0301"
	src := written(t, s)
	if bytes.ContainsFunc(src, func(r rune) bool { return r > unicode.MaxASCII }) {
		t.Errorf("not ASCII:\n%s", src)
	}
	if again, err := Parse("", src); err != nil || again.Label != s.Label || again.Roots[0].Path != "envs/café" {
		t.Errorf("got %+v, %v", again, err)
	}
}

func TestARewrittenFieldIsNamed(t *testing.T) {
	for fields, want := range map[string]string{
		`"format_version": "1"`:                              "its format_version",
		`"format_version": 1, "time": "2026-01-31 12:00:00"`: "its time",
	} {
		if _, err := Parse("", []byte(`{"document": "lockaudit-snapshot", `+fields+`}`)); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", fields, err)
		}
	}
}

func TestUTF16IsReadByItsMark(t *testing.T) {
	src, want := sample(t)
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		saved, _ := binary.Append(nil, order,
			utf16.Encode([]rune("\uFEFF"+strings.ReplaceAll(string(src), "\n", "\r\n"))))
		if got, err := Parse("", saved); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%v: %v", order, err)
		}
		if _, err := Parse("", saved[:len(saved)/2|1]); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("%v, cut inside a character: %v", order, err)
		}
		if _, err := Parse("", saved[2:]); err == nil ||
			!strings.Contains(err.Error(), "UTF-16 with no byte order mark") {
			t.Errorf("%v, with no mark: %v", order, err)
		}
	}
}
