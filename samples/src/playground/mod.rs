//! A character walks an obstacle course.
