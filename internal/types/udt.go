package types

import "encoding/json"

// UserDefined names the classes of a user-defined type.
type UserDefined struct {
	Class           string `json:"class,omitempty"`
	PyClass         string `json:"pyClass"`
	SerializedClass string `json:"serializedClass,omitempty"`
}

// UserDefined returns the classes in t.UDT.
func (t *Type) UserDefined() UserDefined {
	var classes UserDefined
	_ = json.Unmarshal([]byte(t.UDT), &classes) // it is JSON by contract
	return classes
}

// StoredAs returns the user-defined type whose values are stored as t.
func (u UserDefined) StoredAs(t *Type) *Type {
	text, _ := json.Marshal(struct { // strings always encode
		Type string `json:"type"`
		UserDefined
		SQLType json.RawMessage `json:"sqlType"`
	}{"udt", u, json.RawMessage(t.JSON())})
	udt := *t
	udt.UDT = string(text)
	return &udt
}
