package httpapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// reference is the OpenAPI document in reading order.
type reference struct {
	*huma.OpenAPI
	Sections []referenceSection
	Objects  []referenceObject
}

type referenceSection struct {
	*huma.Tag
	Operations []referenceOperation
}

type referenceOperation struct {
	*huma.Operation
	Params, Body []referenceField
}

type referenceObject struct {
	Name   string
	Fields []referenceField
}

type referenceField struct {
	Name, Type, Object, Description string
	Notes                           []string
	Required                        bool
	Values                          []any
}

func newReference(document *huma.OpenAPI) reference {
	schemas := document.Components.Schemas
	page := reference{OpenAPI: document}
	operations := slices.Concat(operationsOf(document.Paths), operationsOf(document.Webhooks))
	for _, tag := range document.Tags {
		section := referenceSection{Tag: tag}
		for _, operation := range operations {
			if slices.Contains(operation.Tags, tag.Name) {
				section.Operations = append(section.Operations, viewOperation(schemas, operation))
			}
		}
		page.Sections = append(page.Sections, section)
	}
	for _, name := range slices.Sorted(maps.Keys(schemas.Map())) {
		page.Objects = append(page.Objects, referenceObject{name, viewFields(schemas, schemaPrefix+name)})
	}
	return page
}

func operationsOf(items map[string]*huma.PathItem) (operations []*huma.Operation) {
	for _, name := range slices.Sorted(maps.Keys(items)) {
		item := items[name]
		operations = append(operations, item.Post, item.Get, item.Put, item.Patch, item.Delete)
	}
	return slices.DeleteFunc(operations, func(operation *huma.Operation) bool { return operation == nil })
}

func viewOperation(schemas huma.Registry, operation *huma.Operation) referenceOperation {
	view := referenceOperation{Operation: operation}
	for _, param := range operation.Parameters {
		field := viewField(param.Name, param.Schema, param.Required)
		field.Description, field.Notes = param.Description, append(field.Notes, "in "+param.In)
		view.Params = append(view.Params, field)
	}
	if operation.RequestBody != nil {
		for _, body := range operation.RequestBody.Content {
			view.Body = viewFields(schemas, body.Schema.Ref)
		}
	}
	return view
}

func viewFields(schemas huma.Registry, ref string) (fields []referenceField) {
	for name, schema := range fieldsOf(schemas, ref) {
		fields = append(fields, viewField(name, schema, slices.Contains(schemas.SchemaFromRef(ref).Required, name)))
	}
	return fields
}

func viewField(name string, schema *huma.Schema, required bool) referenceField {
	field := referenceField{Name: name, Description: schema.Description, Required: required, Values: schema.Enum, Notes: bounds(schema)}
	if schema.Items != nil {
		field.Type, schema = "array of ", schema.Items
	} else if values, isMap := schema.AdditionalProperties.(*huma.Schema); isMap {
		field.Type, schema = "map of ", values
	}
	switch {
	case schema.Ref != "":
		field.Object = path.Base(schema.Ref)
	case schema.Format == "date-time":
		field.Type += "time"
	default:
		field.Type += cmp.Or(schema.Type, "any JSON")
	}
	return field
}

func bounds(schema *huma.Schema) (notes []string) {
	number := func(relation string, bound *float64) {
		if bound != nil {
			notes = append(notes, relation+" "+strconv.FormatFloat(*bound, 'f', -1, 64))
		}
	}
	size := func(unit string, most *int) {
		if most != nil {
			notes = append(notes, fmt.Sprintf("≤ %d %s", *most, unit))
		}
	}
	number(">", schema.ExclusiveMinimum)
	number("≥", schema.Minimum)
	number("≤", schema.Maximum)
	size("characters", schema.MaxLength)
	size("items", schema.MaxItems)
	if schema.Nullable {
		notes = append(notes, "or null")
	}
	return notes
}

type textSpan struct {
	Text string
	Code bool
}

// codeSpans cuts a description at its backticks, the only Markdown that descriptions use.
func codeSpans(text string) (spans []textSpan) {
	for i, part := range strings.Split(text, "`") {
		spans = append(spans, textSpan{part, i%2 == 1})
	}
	return spans
}

func prettyExample(example any) (string, error) {
	if text, isText := example.(string); isText {
		return text, nil
	}
	text, err := json.MarshalIndent(example, "", "  ")
	return string(text), err
}
