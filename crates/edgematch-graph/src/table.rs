use crate::{Text, Value};

/// The attributes of a graph's vertices, or of its edges: a row for each, and a column for each name.
#[derive(Clone, Debug, Default)]
pub struct Table {
    len: usize,
    columns: Vec<Column>,
}

/// One attribute over all rows of a [`Table`].
#[derive(Clone, Debug)]
pub struct Column {
    name: Text,
    /// Rows past the end have no value.
    values: Vec<Option<Value>>,
}

impl Column {
    /// The attribute's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The value in this row, if it has one.
    pub fn get(&self, row: usize) -> Option<&Value> {
        self.values.get(row)?.as_ref()
    }

    /// Each row's value. Rows past the end have none.
    pub(crate) fn cells(&self) -> &[Option<Value>] {
        &self.values
    }

    /// The rows that have a value, in order, with their values.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Value)> {
        self.values.iter().enumerate().filter_map(|(row, value)| Some((row, value.as_ref()?)))
    }
}

impl Table {
    /// A table of `len` rows without attributes.
    pub fn with_len(len: usize) -> Self {
        Self { len, columns: Vec::new() }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The columns, in the order in which their names first appeared.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The column of this name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// The value of one attribute in one row.
    pub fn get(&self, row: usize, name: &str) -> Option<&Value> {
        self.column(name)?.get(row)
    }

    /// The attributes of one row.
    pub fn row(&self, row: usize) -> impl Iterator<Item = (&str, &Value)> {
        self.columns.iter().filter_map(move |column| Some((column.name(), column.get(row)?)))
    }

    /// Adds a row and returns its position.
    pub fn push<N: AsRef<str>, V: Into<Value>>(&mut self, attributes: impl IntoIterator<Item = (N, V)>) -> usize {
        let row = self.len;
        self.len += 1;
        let mut expected = 0;
        for (name, value) in attributes {
            let place = self.place(name.as_ref(), expected);
            let values = &mut self.columns[place].values;
            values.resize(row, None);
            values.push(Some(value.into()));
            expected = place + 1;
        }
        row
    }

    /// Sets a whole column, replacing one of the same name. The table grows to hold all the values.
    pub fn set_column(&mut self, name: &str, values: Vec<Option<Value>>) {
        self.len = self.len.max(values.len());
        let place = self.place(name, self.columns.len());
        self.columns[place].values = values;
    }

    /// Adds a column that is no longer than the table and whose name is new to it.
    pub(crate) fn append_column(&mut self, name: &str, values: Vec<Option<Value>>) {
        self.columns.push(Column { name: name.into(), values });
    }

    /// Finds or adds a column. Rows mostly list their attributes in one order, so the search starts at `expected`.
    fn place(&mut self, name: &str, expected: usize) -> usize {
        let mut places = (expected..self.columns.len()).chain(0..expected);
        places.find(|&place| self.columns[place].name == name).unwrap_or_else(|| {
            self.columns.push(Column { name: name.into(), values: Vec::new() });
            self.columns.len() - 1
        })
    }
}

/// Tables are equal when every row has the same attributes, whatever the order of the columns.
impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        let within = |a: &Self, b: &Self| {
            a.columns.iter().all(|column| {
                let theirs = b.column(&column.name);
                column.iter().all(|(row, value)| theirs.and_then(|theirs| theirs.get(row)) == Some(value))
            })
        };
        self.len == other.len && within(self, other) && within(other, self)
    }
}
