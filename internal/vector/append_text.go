package vector

// AppendString adds one row to a string or binary vector, as [Vector.Append] does.
func (v *Vector) AppendString(text string) { v.SetString(v.grow(1), text) }
