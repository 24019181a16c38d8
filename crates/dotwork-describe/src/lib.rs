//! One description of a type, for remapping, hashing, dumps and files.
