// The options for reading files, each needed only where a refusal asks for it.
import { SelectField } from "../form/chosen.js";
import { Row } from "../form/field.js";
import { ListField, NumberField, TextField } from "../form/typed.js";
import { html } from "../lib/preact.js";

const AUTO = "Work it out";

export const ReadingOptions = () => html`
  <${Row}>
    <${SelectField}
      name="features_in"
      none=${AUTO}
      options=${[
        ["rows", "A row"],
        ["columns", "A column"],
      ]}
    />
    <${TextField} name="id_column" />
    <${TextField}
      name="sheet"
      label="Sheet"
      help="In a workbook. Otherwise the first with a table."
    />
    <${NumberField} name="header_line" />
    <${TextField} name="clinical_id_column" />
    <${TextField} name="clinical_sheet" />
    <${NumberField} name="clinical_header_line" />
    <${ListField}
      name="clinical_columns"
      help="Such as age, when one table holds everything. Put commas between them."
    />
    <${SelectField}
      name="decimal"
      label="Decimal mark"
      none=${AUTO}
      options=${[
        ["point", "Point: 1.5"],
        ["comma", "Comma: 1,5"],
      ]}
    />
    <${TextField} name="encoding" label="Text encoding" />
    <${ListField} name="missing" label="Other words for missing" />
    <${SelectField}
      name="genotypes"
      label="The values are"
      none=${AUTO}
      help="Taken as genotypes if every value is 0, 1 or 2."
      options=${[
        [true, "Genotypes"],
        [false, "Measurements"],
      ]}
    />
    <${ListField} name="sample_types" />
  <//>
`;
