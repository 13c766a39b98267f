if exists("b:current_syntax")
  finish
endif
let b:current_syntax = "kcc"

syntax keyword kccKeyword break continue else for forall if in return while
syntax keyword kccKeyword const export fn kernel let pipeline struct use var
syntax match kccKeyword /\v<over(\s+groups)?\ze\s*\(|(\w |[)\]] )@2<=step\ze -?(\w|[(@])/
syntax match kccAtWord /@\w\+/
syntax keyword kccType bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
syntax keyword kccConstant true false INF NAN PI
syntax match kccNumber /\v<\d\w*(\.\d\w*)?([eEpP]@1<=[-+]\d+)?/
syntax region kccString start=/"/ skip=/\\.\|\\$/ end=/"\|$/
syntax region kccBlockComment start="/\*" end="\*/" contains=kccBlockComment
syntax match kccComment "//.*"
syntax match kccDocComment "///.*"

highlight default link kccKeyword Keyword
highlight default link kccAtWord PreProc
highlight default link kccType Type
highlight default link kccConstant Constant
highlight default link kccNumber Number
highlight default link kccString String
highlight default link kccBlockComment Comment
highlight default link kccComment Comment
highlight default link kccDocComment SpecialComment
