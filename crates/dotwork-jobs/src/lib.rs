//! A job system whose safe code cannot race.
