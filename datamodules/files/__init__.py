"""Users' files, read in stages. Each stage hands one plain thing to the next.

1. Cells: `text_file` and `workbook` turn a file into a rectangle of text.
2. Table: `layout` and `header` find the data and its names, `totals` the rows that only add up
   others, and `table_file` makes a `Table`. `cells` says what a cell holds; `numbers` and `dates`
   read a column of them, and `marks` decides what 1,234 means.
3. Columns: for a series, `across` lays time down the rows, and `columns` tells times from values.
4. Time axis: `time_axis` reads the times, and `scrambled` undoes what a spreadsheet did to them.
   `grid` puts the values on a `Clock`, trying each kind of regularity that `spacing` knows.

`series_file` runs the stages for a series. For a table to learn from, `examples` takes over after
the second: `inputs` decides what each column is good for, and `encoding` makes numbers of them.
"""
