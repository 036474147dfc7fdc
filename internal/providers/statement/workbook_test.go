package statement

import (
	"archive/zip"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/testkit/providertest"
)

// sheetOf writes rows as a sheet's XML, from its third row on. A cell that starts with "#" is a number.
func sheetOf(rows ...string) string {
	var sheet strings.Builder
	for i, row := range rows {
		fmt.Fprintf(&sheet, `<row r="%d">`, i+3)
		for column, cell := range strings.Split(row, ",") {
			if number, isNumber := strings.CutPrefix(cell, "#"); isNumber {
				fmt.Fprintf(&sheet, `<c r="%c%d" s="0"><v>%s</v></c>`, 'A'+column, i+3, number)
			} else if cell != "" {
				fmt.Fprintf(&sheet, `<c r="%c%d" t="inlineStr"><is><t>%s</t></is></c>`, 'A'+column, i+3, cell)
			}
		}
		sheet.WriteString("</row>")
	}
	return "<worksheet><sheetData>" + sheet.String() + "</sheetData></worksheet>"
}

// workbookOf packs sheets, which are named S0, S1…, into an .xlsx file.
func workbookOf(t testing.TB, properties string, sheets ...string) string {
	parts := map[string]string{"xl/styles.xml": `<styleSheet><cellXfs><xf numFmtId="22"/></cellXfs></styleSheet>`}
	var list, links string
	for i, sheet := range sheets {
		parts[fmt.Sprintf("xl/worksheets/sheet%d.xml", i)] = sheet
		list += fmt.Sprintf(`<sheet name="S%d" sheetId="%[1]d" r:id="r%[1]d"/>`, i)
		links += fmt.Sprintf(`<Relationship Id="r%d" Target="worksheets/sheet%[1]d.xml"/>`, i)
	}
	parts["xl/workbook.xml"] = `<workbook xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">` +
		"<workbookPr " + properties + "/><sheets>" + list + "</sheets></workbook>"
	parts["xl/_rels/workbook.xml.rels"] = "<Relationships>" + links + "</Relationships>"
	var file strings.Builder
	archive := zip.NewWriter(&file)
	for name, content := range parts {
		part, err := archive.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(part, content)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

var (
	sheetHeader = strings.TrimSpace(header) + ",Note"
	paidSheet   = sheetOf(sheetHeader, "P1,#1042,Settled,#1234.4999999999998,EUR,#43894.458333333328")
)

func TestAWorkbookReadsAsItsCSVWould(t *testing.T) {
	for setting, content := range map[string]string{
		"":             workbookOf(t, "", paidSheet),
		`decimal: ","`: workbookOf(t, "", sheetOf(), paidSheet),
		"sheet: S1":    workbookOf(t, "", sheetOf("Summary"), paidSheet),
	} {
		p, _ := open(t, settings+setting, content)
		got := providertest.Expect(t, p.Session(), triedOn("1042", 4), dossier.EffectConfirmed).Effects
		if len(got) != 1 || got[0].Amount.String() != "1234.50 EUR" || !got[0].CreatedAt.Equal(triedOn("", 4).FirstTry) {
			t.Errorf("with %q: got %+v", setting, got)
		}
		providertest.Expect(t, p.Session(), triedOn("B", 4), dossier.EffectAbsent)
	}
}

func TestABadWorkbookProvesNoAbsence(t *testing.T) {
	whole := workbookOf(t, "", paidSheet)
	withRow := func(row string) string { return workbookOf(t, "", sheetOf(sheetHeader, row)) }
	for _, c := range []struct{ content, why string }{
		{whole[:len(whole)/2], "not a whole .xlsx"},
		{workbookOf(t, "", strings.TrimSuffix(paidSheet, "</sheetData></worksheet>")), "not a whole .xlsx"},
		{workbookOf(t, "", strings.Replace(paidSheet, `s="0"><v>`, `t="s"><v>-`, 1)), "a text that does not exist"},
		{workbookOf(t, "", paidSheet, paidSheet), `set "sheet"`},
		{workbookOf(t, `date1904="1"`, paidSheet), "1904"},
		{workbookOf(t, "", sheetOf()), "empty"},
		{withRow("P1,#123456789012345680,Settled,#5,EUR,#43894"), "line 4: a spreadsheet has rounded"},
		{withRow("P1,A,Settled,#5.001,EUR,#43894"), "line 4: amount"},
	} {
		p, _ := open(t, settings, c.content)
		answer := askAbout(t, p, triedOn("B", 4))
		if why := answer.Coverage.Failure + answer.Coverage.Gap; !strings.Contains(why, c.why) {
			t.Errorf("the cause is %q, want %q", why, c.why)
		}
	}
}

func FuzzWorkbook(f *testing.F) {
	f.Add(paidSheet)
	p, path := open(f, settings, "")
	f.Fuzz(func(t *testing.T, sheet string) {
		write(t, path, workbookOf(t, "", sheet))
		for _, effect := range askAbout(t, p, triedOn("1042", 4)).Effects {
			if _, known := stage[effect.Evidence]; !known || effect.Amount.Minor < 0 {
				t.Fatalf("senseless effect %+v", effect)
			}
		}
	})
}
