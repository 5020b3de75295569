//! A table as spreadsheets save it: with any usual separator, and with titles or empty rows above its header.

use csv::{ReaderBuilder, StringRecord, StringRecordsIntoIter, Trim};

const SEPARATORS: &[u8] = b",;\t|";
const MOST_ROWS_TO_HEADER: usize = 100;

/// Yields the rows below the header that have something in them.
pub struct Table<'a> {
    /// In lower case, with only their letters and digits.
    titles: Vec<String>,
    records: StringRecordsIntoIter<&'a [u8]>,
    text: &'a str,
}

pub struct Row {
    pub line: u64,
    record: StringRecord,
}

impl<'a> Table<'a> {
    /// `is_header` gets a row's cells in lower case, with only their letters and digits.
    pub fn find(text: &'a str, is_header: impl Fn(&[String]) -> bool) -> Option<Self> {
        SEPARATORS.iter().find_map(|&separator| {
            let mut reader = ReaderBuilder::new();
            reader.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
            let mut records = reader.from_reader(text.as_bytes()).into_records();
            let rows = records.by_ref().take(MOST_ROWS_TO_HEADER).map_while(Result::ok);
            let titles = rows.map(|row| as_titles(&row)).find(|titles| is_header(titles))?;
            Some(Self { titles, records, text })
        })
    }

    pub fn column(&self, title: &str) -> Option<usize> {
        self.titles.iter().position(|known| known == title)
    }
}

impl Iterator for Table<'_> {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        let is_data = |record: &StringRecord| {
            let cells = as_titles(record);
            cells != self.titles && cells.iter().any(|cell| !cell.is_empty())
        };
        let record = self.records.by_ref().map_while(Result::ok).find(is_data)?;
        // The position is that of any empty lines before the record.
        let start = record.position()?;
        let ahead = self.text.as_bytes().iter().skip(start.byte() as usize);
        let empty = ahead.take_while(|byte| b"\r\n".contains(byte)).filter(|byte| **byte == b'\n').count();
        Some(Row { line: start.line() + empty as u64, record })
    }
}

impl Row {
    /// `None` if it is empty, or there is no such column.
    pub fn cell(&self, column: Option<usize>) -> Option<&str> {
        // Quotes stay on a cell that has a blank before them.
        self.record.get(column?).map(|cell| cell.trim_matches('"')).filter(|cell| !cell.is_empty())
    }

    pub fn filled_cells(&self) -> usize {
        self.record.iter().filter(|cell| !cell.is_empty()).count()
    }
}

fn as_titles(record: &StringRecord) -> Vec<String> {
    record.iter().map(|cell| cell.replace(|letter: char| !letter.is_alphanumeric(), "").to_lowercase()).collect()
}
