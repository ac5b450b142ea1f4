package tutorials

import (
	"slices"
	"strconv"
)

// Track is chapters that are read one after another, and need no others.
type Track struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Summary says whom it is for.
	Summary string `json:"summary"`
}

// The IDs of our own tracks are the names of their folders.
const cudaTrack, meshTrack, addedTrack = "cuda", "mesh", "added"

var tracks = []Track{
	{cudaTrack, "CUDA", "Start here if you are new to GPUs, or need CUDA for a class or a job. You write ordinary CUDA, from a first kernel to tensor cores."},
	{meshTrack, "Meshes", "For those who want programs that stay on the GPU, take requests and talk to each other. It is in C, and also starts from nothing."},
	{addedTrack, "Your class", "The chapters that your teacher has added."},
}

// ChaptersOf returns those of the track with that ID.
func (c *Course) ChaptersOf(track string) []*Chapter {
	return slices.DeleteFunc(slices.Clone(c.Chapters), func(chapter *Chapter) bool { return chapter.Track != track })
}

// LessonsOf returns those of the track with that ID, in order.
func (c *Course) LessonsOf(track string) (lessons []*Lesson) {
	for _, chapter := range c.ChaptersOf(track) {
		lessons = append(lessons, chapter.lessons...)
	}
	return lessons
}

// nextNumber is for a track's next chapter. CUDA's are counted apart, and a teacher's follow those on meshes.
func (c *Course) nextNumber(track string) string {
	number := 1
	for _, chapter := range c.Chapters {
		if (chapter.Track == cudaTrack) == (track == cudaTrack) {
			number++
		}
	}
	if track == cudaTrack {
		return "C" + strconv.Itoa(number)
	}
	return strconv.Itoa(number)
}

// linkTwin makes a lesson and the one that it names as its twin point to each other.
func (c *Course) linkTwin(l *Lesson) error {
	if l.settings.Twin == "" {
		return nil
	}
	twin := c.byID(l.settings.Twin)
	if twin == nil || twin == l {
		return broken(l.setting("twin"), "the twin is no other lesson: %.80q", l.settings.Twin).WithHint("write CHAPTER/LESSON, without the folders' numbers")
	}
	if !slices.Contains(l.Twins, twin.ID) {
		l.Twins, twin.Twins = append(l.Twins, twin.ID), append(twin.Twins, l.ID)
	}
	return nil
}
