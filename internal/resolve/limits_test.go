package resolve

import "testing"

// A statement that reaches this limit takes seconds to resolve.
func TestOperatorsAreCounted(t *testing.T) {
	e := effort{operators: maxOperators - 1}
	if last, past := e.addOperator(), e.addOperator(); last != nil || past == nil {
		t.Error(last, past)
	}
}
