<?xml version="1.0" encoding="UTF-8"?>
<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>
<row><c t="str"><v>The OfS Register</v></c></row>
<row><c t="str"><v>Provider’s legal name</v></c><c t="str"><v>Provider’s UKPRN</v></c><c t="str"><v>Provider’s trading name(s)</v></c><c t="str"><v>Provider’s contact address</v></c><c t="str"><v>Provider’s email address</v></c><c t="str"><v>Provider’s website</v></c><c t="str"><v>Does the provider have the right to use ‘university’ in its title?</v></c></row>
<row><c t="str"><v>University of Wharfedale</v></c><c><v>19900008</v></c><c t="str"><v>Wharfedale University&#10;Wharfedale Business School</v></c><c t="str"><v>College Green&#10;Ilkley&#10;LS29 9ZB&#10;United Kingdom</v></c><c t="str"><v>hello@wharfedale.example</v></c><c t="str"><v>www.wharfedale.example</v></c><c t="str"><v>Yes</v></c></row>
<row><c t="str"><v>Sarum School of Music</v></c><c><v>19900017</v></c><c t="str"><v>Not applicable</v></c><c t="str"><v>7 The Close&#10;Salisbury&#10;Wiltshire&#10;SP1 9ZB&#10;United Kindgom</v></c><c t="str"><v>Not applicable</v></c><c t="str"><v>www.sarummusic.example</v></c><c t="str"><v>No</v></c></row>
</sheetData></worksheet>
