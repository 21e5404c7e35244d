use edgematch::{Attribute, Center, Schema, Side, Value};
use serde::Serialize;

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{Format, Json, object};
use crate::source::SourceArgs;

/// Show a store's size and schema
#[derive(clap::Args)]
#[command(after_help = "Example:
  edgematch info molecules.em
  edgematch info molecules.em --print-schema > schema.json")]
pub struct Info {
    /// Write the schema alone, in the form that --schema reads
    #[arg(long)]
    print_schema: bool,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    store: Json<'a>,
    schema: &'a Schema,
}

impl Info {
    pub fn run(self, context: &mut Context) -> Result {
        let snapshot = self.source.open(context, false)?;
        let (schema, out) = (snapshot.schema(), &mut context.out);
        if self.print_schema {
            return out
                .json_text(&serde_json::to_string_pretty(schema).map_err(|error| Failure::Output(error.into()))?);
        }
        let mut fields = vec![
            ("graphs", snapshot.len().into()),
            ("bytes", snapshot.size_on_disk().into()),
            ("properties", snapshot.property_names().collect::<Vec<_>>().into()),
            ("provisional", snapshot.is_provisional().into()),
        ];
        fields.extend(snapshot.schema_options().extractor().map(|extractor| ("extractor", extractor.into())));
        match out.format {
            Format::Json => out.json(&Report { store: Json(&object(fields)), schema }),
            Format::Csv => {
                let text = serde_json::to_string(schema).map_err(|error| Failure::Output(error.into()))?;
                fields.push(("schema", text.into()));
                out.record(fields)
            }
            Format::Table => {
                fields.extend([
                    ("compare", schema.compare.to_string().into()),
                    ("directed", schema.directed.into()),
                    ("unmatched", schema.unmatched.to_string().into()),
                    ("base", schema.base.into()),
                    ("isolated", schema.isolated.to_string().into()),
                ]);
                out.record(fields)?;
                out.caption("")?;
                let rows: Vec<_> = schema.all().map(|(side, attribute)| row(side, attribute)).collect();
                out.rows(&["attribute", "kind", "weight", "low", "scale", "center"], &rows)
            }
        }
    }
}

fn row(side: Side, attribute: &Attribute) -> Vec<Value> {
    let center = match attribute.center {
        Some(Center::Number(center)) => Some(center),
        _ => None,
    };
    vec![
        side.qualify(&attribute.name).into(),
        attribute.kind.name().into(),
        attribute.weight.into(),
        attribute.low.into(),
        attribute.scale.into(),
        center.into(),
    ]
}
