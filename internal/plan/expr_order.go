package plan

// DivisorFirst is the trait of a Strict call that evaluates its second argument
// before its first, as Spark's divisions do.
const DivisorFirst Traits = 1 << 7
